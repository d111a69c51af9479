"""Scans saved in the many ways that people save them."""

import gzip
import io
import zipfile
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from thetalab.core.jobs import finish
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.preparing.alignment import in_usual_place
from thetalab.core.scans.preparing.reference import shipped_reference

PATIENT = "Hidden^Name"


def read(*files):
    """Each file is bytes, or a pair of name and bytes."""
    named = [f if isinstance(f, tuple) else (f"scan{i}", f) for i, f in enumerate(files)]
    return finish(read_scans([MemoryFile(*file) for file in named]))


def phantom():
    """The average slice with some grain: nobody's scan, but one that is accepted."""
    grain = np.random.default_rng(0).uniform(0.85, 1.05, shipped_reference().template.shape)
    return in_usual_place(np.uint8(shipped_reference().template * grain)).resize((176, 208))


@cache
def public_files(shared):
    with zipfile.ZipFile(shared / "admri" / "admri.zip") as archive:
        return {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}


def public_images(shared, every):
    return [Image.open(io.BytesIO(data)) for data in list(public_files(shared).values())[::every]]


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.copy().save(file, kind, **options)
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def nifti(voxels, affine=None, axes=(0, 1, 2), flips=(1, 1, 1)):
    """`voxels` runs right, forwards and up. It is stored in another order, with a true header."""
    import nibabel

    image = nibabel.Nifti1Image(voxels, np.eye(4) if affine is None else affine)
    image.header["descrip"] = PATIENT
    return gzip.compress(image.as_reoriented(np.column_stack([axes, flips])).to_bytes(), 1)


def dicom(pixels, shading="MONOCHROME2", **tags):
    import pydicom

    file = pydicom.Dataset()
    file.SOPClassUID, file.PatientName = pydicom.uid.MRImageStorage, PATIENT
    file.set_pixel_data(np.ascontiguousarray(pixels, dtype=np.uint16), shading, 12)
    file.update({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], **tags})
    stream = io.BytesIO()
    file.save_as(stream, enforce_file_format=True)
    return stream.getvalue()


def _with_rotation_tag(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", exif=exif, quality=90)


def _cut_out(image, hidden):
    outline = Image.fromarray(np.uint8(255) * ndimage.binary_fill_holes(np.asarray(image) > 12))
    colour = Image.composite(image, Image.new("L", image.size, hidden), outline).convert("RGBA")
    colour.putalpha(outline)
    return colour


def _cut_onto(image, shade):
    return Image.alpha_composite(
        Image.new("L", image.size, shade).convert("RGBA"), _cut_out(image, shade)
    )


def _screenshot(image):
    screen = Image.new("RGB", (1366, 768), (240, 242, 246))
    pen = ImageDraw.Draw(screen)
    pen.rectangle((0, 0, 1366, 60), fill=(32, 33, 36))
    pen.text((30, 20), "Viewer: slice 14 of 32", fill="white")
    pen.text((420, 120), "Axial T1", fill="black", font_size=24)
    screen.paste(image.rotate(180).resize((352, 416)), (400, 160))
    screen.paste(Image.linear_gradient("L").resize((20, 416)), (780, 160))
    return saved(screen, "JPEG", quality=90)


def _captioned(image):
    wider = ImageOps.expand(image, 30)
    ImageDraw.Draw(wider).text((4, 4), "T1 AX   R", fill=255)
    return saved(wider)


def _levels(image):
    return np.asarray(image, dtype=np.float32)


def _with_hot_pixel(image):
    levels = _levels(image) / 255
    levels[0, :2] = 40, np.nan
    return saved(Image.fromarray(levels), "TIFF")


VARIANTS = {
    "BMP": lambda i: saved(i, "BMP"),
    "GIF": lambda i: saved(i, "GIF"),
    "WebP": lambda i: saved(i, "WEBP"),
    "JPEG quality 50": lambda i: saved(ImageOps.expand(i, 3), "JPEG", quality=50),
    "palette": lambda i: saved(i.convert("RGB").quantize(64)),
    "RGBA": lambda i: saved(i.convert("RGBA")),
    "cut out": lambda i: saved(_cut_out(i, hidden=255)),
    "cut out onto white": lambda i: saved(_cut_onto(i, 255)),
    "cut out onto grey": lambda i: saved(_cut_onto(i, 128)),
    "cut out onto white, enlarged": lambda i: saved(_cut_onto(i, 255).resize((352, 416)), "BMP"),
    "CMYK": lambda i: saved(i.convert("CMYK"), "JPEG", quality=90),
    "16-bit": lambda i: saved(Image.fromarray(np.asarray(i).astype(np.uint16) * 257)),
    "12-bit with offset": lambda i: saved(
        Image.fromarray(np.uint16(_levels(i) * 12 + 900)), "TIFF"
    ),
    "10-bit in a 16-bit white frame": lambda i: saved(
        Image.fromarray(np.pad(np.uint16(_levels(i) * 4), 10, constant_values=65535))
    ),
    "float with a hot pixel": _with_hot_pixel,
    "dim": lambda i: saved(i.point(lambda level: level // 2)),
    "grey background": lambda i: saved(i.point(lambda level: 30 + level * 0.8)),
    "grey background as JPEG": lambda i: saved(i.point(lambda level: 30 + level * 0.8), "JPEG"),
    "video levels": lambda i: saved(i.point(lambda level: 16 + level * 0.86), "JPEG", quality=50),
    "rotation tag": _with_rotation_tag,
    "128 x 128": lambda i: saved(i.resize((128, 128), Image.Resampling.BILINEAR), "JPEG"),
    "128 x 128 nearest": lambda i: saved(i.resize((128, 128), Image.Resampling.NEAREST)),
    "long strip": lambda i: saved(i.resize((2000, 200)), "BMP"),
    "large": lambda i: saved(i.resize((1056, 1248)), "BMP"),
    "quarter turn": lambda i: saved(i.rotate(90, expand=True)),
    "half turn": lambda i: saved(i.rotate(180)),
    "three quarters, squashed": lambda i: saved(i.rotate(270, expand=True).resize((224, 224))),
    "tilted": lambda i: saved(i.rotate(12, Image.Resampling.BICUBIC, expand=True)),
    "tight crop": lambda i: saved(i.crop(i.point(lambda level: level > 30).getbbox())),
    "black margin": lambda i: saved(i.crop((-900, -40, 400, 700)), "BMP"),
    "white frame": lambda i: saved(ImageOps.expand(i, 25, 255), "JPEG", quality=85),
    "thin frame": lambda i: saved(ImageOps.expand(ImageOps.expand(i, 2, 200), 15)),
    "dark theme": lambda i: saved(ImageOps.expand(i, 60, 24)),
    "caption": _captioned,
    "screenshot": _screenshot,
    "DICOM": lambda i: dicom(_levels(i.rotate(180)) * 10),
    "inverted DICOM": lambda i: dicom(4095 - _levels(i.rotate(180)) * 10, "MONOCHROME1"),
    "NIfTI": lambda i: nifti(_levels(i).T[:, :, None], flips=(-1, -1, 1)),
}
