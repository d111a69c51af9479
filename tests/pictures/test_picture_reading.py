import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from picture_files import colour_files, encoded, scene, written, zipped
from PIL import ExifTags, Image, ImageCms

from thetalab.core import limits
from thetalab.core.errors import InputError
from thetalab.core.jobs import finish
from thetalab.core.pictures.gathering import gather, read_named, read_set
from thetalab.core.pictures.picture_set import as_image, as_pixels
from thetalab.core.pictures.reading import folder_classes, read_pictures, small_picture
from thetalab.core.reading.listing import MemoryFile

SCENE = scene("red", 0)
GREYS = np.asarray(SCENE.convert("L"))


def read(data):
    [picture], [] = finish(read_pictures([MemoryFile("picture", data)]))
    return picture


def turned_with_a_tag():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(SCENE.rotate(90, expand=True), exif=exif)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SAME_PICTURE = {
    "turned with a tag": (turned_with_a_tag(), SCENE),
    "opaque alpha": (encoded(SCENE.convert("RGBA")), SCENE),
    "CMYK": (encoded(SCENE.convert("CMYK"), "TIFF"), SCENE),
    "palette": (encoded(SCENE.quantize(256), "GIF"), SCENE),
    "colour profile": (encoded(SCENE, icc_profile=SRGB), SCENE),
    "broken profile": (encoded(SCENE, icc_profile=b"none"), SCENE),
    "grey saved in colour": (encoded(Image.fromarray(GREYS).convert("RGB")), GREYS),
    "16 bits": (encoded(GREYS.astype(np.uint16) * 257), GREYS),
    "12 bits in 16": (encoded(GREYS.astype(np.uint16) * 16), GREYS),
    "floats": (encoded(GREYS.astype(np.float32) / 255, "TIFF"), GREYS),
}


@pytest.mark.parametrize("name", SAME_PICTURE)
def test_every_way_of_storing_a_picture_gives_its_pixels(name):
    data, expected = SAME_PICTURE[name]
    np.testing.assert_allclose(as_image(read(data).preview), np.asarray(expected, float), atol=1)


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (128, 255), (255, 0)])
def test_a_drawing_on_a_transparent_ground_stays_visible(ink, ground):
    drawing = np.full((20, 20, 4), ink, np.uint8)
    drawing[:, :, 3] = 255 * np.eye(20)
    assert np.array_equal(read(encoded(drawing)).preview[0], np.where(np.eye(20), ink, ground))


def test_a_large_jpeg_shrinks_as_a_full_decoding_would():
    large = SCENE.resize((2400, 1600))
    expected = as_pixels(large.resize((64, 64), Image.Resampling.BILINEAR))
    assert np.abs(read(encoded(large, "JPEG")).preview - expected.astype(float)).mean() < 1.5


@given(
    some.sampled_from(["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "LAB", "I", "F"]),
    some.integers(1, 150),
    some.integers(1, 150),
)
def test_any_mode_and_size_is_read(mode, width, height):
    picture = read(encoded(SCENE.resize((width, height)).convert(mode), "TIFF"))
    assert picture.preview.shape[1:] == (min(height, 64), min(width, 64))
    assert picture.preview.dtype == np.uint8


@given(some.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]), some.integers(0, 400), some.binary())
def test_a_damaged_file_is_read_or_named(kind, place, junk):
    data = encoded(SCENE, kind)
    pictures, skipped = finish(read_pictures([MemoryFile("a", data[:place] + junk)]))
    assert [each.name for each in (*pictures, *skipped)] == ["a"]


LAYOUTS = {
    "folders": "cat/1=cat dog/1=dog",
    "wrappers and a stray": "a.zip/pets/pets/cat/1=cat a.zip/pets/pets/dog/1=dog a.zip/pets/logo=",
    "parts": "train/cat/1=cat train/dog/1=dog val/dog/1=dog test/1=",
    "parts in capitals": "Training/cat/1=cat Training/dog/1=dog Test/Cat/1=cat Test/Dog/1=dog",
    "wrapped parts": "s_train/s_train/a/1=a s_train/s_train/b/1=b s_pred/s_pred/1=",
    "parts inside classes": "cat/train/1=cat cat/test/1=cat dog/train/1=dog dog/test/1=dog",
    "a class called train": "bus/1=bus train/1=train",
    "and in parts": "train/bus/1=bus train/train/1=train test/bus/1=bus test/train/1=train",
    "classes called test": "positive_test/1=positive_test negative_test/1=negative_test",
    "two sources": "original/a/1=a original/b/1=b augmented/a/1=a augmented/b/1=b",
    "two batches": "batch_1/a/1=a batch_1/b/1=b batch_2/a/1=a batch_2/b/1=b",
    "two zipped sets": "ann.zip/a/1=a ann.zip/b/1=b bo.zip/set/a/1=a bo.zip/set/b/1=b",
    "many classes by source": " ".join(f"ann/{n}/1={n} bo/{n}/1={n}" for n in "abcdefghij"),
    "the same folders in each class": "cat/day/1=cat cat/dim/1=cat dog/day/1=dog dog/dim/1=dog",
    "and those in parts": "train/a/x/1=a train/a/y/1=a train/b/x/1=b train/b/y/1=b test/a/1=a",
    "forgeries": "original/x/1=original original/y/1=original forged/x/1=forged forged/y/1=forged",
    "the set once more": "s/a/1=a s/b/1=b s/s/a/1=a s/s/b/1=b",
    "a zip of the set within it": "s/a/1=a s/b/1=b s/old.zip/s/a/1=a s/old.zip/s/b/1=b",
    "figures beside the set": "s/images/a/1=a s/images/b/1=b s/docs/1= s/docs/2=",
    "folders in a class": "cat/tom/1=cat cat/kit/1=cat dog/rex/1=dog dog/images/1=dog",
    "numbered visits": "cat/1/1=cat cat/2/1=cat dog/1/1=dog dog/2/1=dog",
    "digits by source": " ".join(f"real/{n}/1={n} made/{n}/1={n}" for n in range(10)),
    "a zip for each class": "cats.zip/1=cats dogs.zip/dogs/1=dogs",
    "letters": "A/1=A a/1=a b/1=b",
    "file names": "x/cat.0.jpg=cat x/cat.1.jpg=cat x/dog_1.png=dog x/dog(2).png=dog x/logo.png=",
    "file names in parts": "train/a1.png=a train/b1.png=b test/a2.png=a test/b2.png=b test/3.png=",
    "two cameras": "IMG_1.jpg= IMG_2.jpg= DSC01.jpg= DSC02.jpg=",
    "one class": "cat/1=cat cat/2=cat",
    "parts with no classes": "train/1= test/1=",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_classes_are_found_in_the_usual_layouts(layout):
    names, classes = zip(*(file.split("=") for file in LAYOUTS[layout].split()), strict=True)
    assert folder_classes(names) == list(classes)


def test_a_folder_and_its_zip_give_one_set_and_name_what_was_left_out(tmp_path):
    files = colour_files(11) | {
        "red/torn.png": encoded(SCENE)[:200],
        "red/white.jpg": encoded(Image.new("RGB", (30, 30), "white"), "JPEG"),
        "red/clear.png": encoded(Image.new("RGBA", (30, 30))),
        "red/.DS_Store": b"clutter",
        "cover.png": encoded(SCENE),
    }
    folder = finish(read_set([written(tmp_path, files)]))
    archive = finish(read_set([MemoryFile("set.zip", zipped(dict(reversed(files.items()))))]))
    assert (folder.classes, folder.counts.tolist()) == (("blue", "red"), [11, 11])
    assert folder.shape == (3, 32, 32)
    assert np.array_equal(folder.pixels, archive.pixels)
    assert archive.names[:11] == tuple(f"set.zip/blue/{number}.png" for number in range(11))
    assert {name[8:]: reason[:20] for name, reason in archive.skipped} == {
        "red/torn.png": "The image is damaged",
        "red/white.jpg": "The picture is blank",
        "red/clear.png": "The picture is blank",
        "cover.png": "It is in no class's ",
    }


@pytest.mark.parametrize(
    ("places", "given"),
    [
        ("Desktop/blue Downloads/new/red", "Desktop/blue Downloads/new/red"),
        ("set/blue set/red.zip", "set/blue set/red.zip"),
        ("set/blue set/red.zip", "set"),
        ("set/blue/photos.zip set/red/photos.zip", "set"),
    ],
)
def test_classes_are_named_alike_wherever_their_folders_and_zips_lie(places, given, tmp_path):
    for colour, place in zip(("blue", "red"), places.split(), strict=True):
        files = {f"{seed}.png": encoded(scene(colour, seed)) for seed in range(2)}
        if place.endswith(".zip"):
            written(tmp_path, {place: zipped(files)})
        else:
            written(tmp_path / place, files)
    pictures = finish(read_set([tmp_path / path for path in given.split()]))
    assert (pictures.classes, pictures.counts.tolist()) == (("blue", "red"), [2, 2])


def test_no_class_goes_missing_unnoticed(tmp_path):
    files = {name.replace("red", "license"): data for name, data in colour_files(2).items()}
    written(tmp_path, files | {"LICENSE": b"paperwork"})
    (tmp_path / "linked").symlink_to(tmp_path / "blue")
    pictures = finish(read_set([tmp_path]))
    assert pictures.classes == ("blue", "license")
    assert [(name[-6:], "link" in reason) for name, reason in pictures.skipped] == [
        ("linked", True)
    ]


def test_the_frames_of_an_animation_and_of_a_burst_stay_together():
    first, *others = (scene("red", seed) for seed in range(6))
    film = encoded(first, "GIF", save_all=True, append_images=others[:2])
    frames, _ = finish(read_pictures([MemoryFile("film.gif", film)]))
    stills = [small_picture(f"still {at}", image) for at, image in enumerate(others[2:])]
    groups = finish(gather(frames + stills, ["a"] * 6, [-1, -1, -1, 4, -1, 4])).groups
    assert [groups.tolist().index(group) for group in groups] == [0, 0, 0, 3, 4, 3]


def test_a_folder_called_digits_comes_before_the_bundled_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(finish(read_named(["digits"]))) == 5000
    written(tmp_path / "digits", colour_files(2))
    assert len(finish(read_named(["digits"]))) == 4


@pytest.mark.parametrize(
    ("limit", "message"),
    [({"zip_files": 5}, "limit is 5"), ({"image_pixels": 1000}, "megapixels; the limit")],
)
@pytest.mark.parametrize("packed", [False, True])
def test_a_set_past_a_limit_is_refused(limit, message, packed, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "OWNER", limits.OWNER._replace(**limit))
    files = colour_files(3)
    with pytest.raises(InputError, match=message):
        finish(read_set([MemoryFile("a", zipped(files)) if packed else written(tmp_path, files)]))
