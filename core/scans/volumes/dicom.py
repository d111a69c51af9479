"""One DICOM file: where its frames lie, what kind of scan they are, and their pixels.

Who the patient is leaves this module only as a hash, which keeps people apart and is not stored.
"""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder, pixel_array
from pydicom.uid import DeflatedExplicitVRLittleEndian, ImplicitVRLittleEndian

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.checks import check_size, errors_reported_as

from . import dicom_jpeg

T1 = "T1"
_DAMAGED = "The DICOM file is damaged or incomplete."
_USUAL_AXIAL = (1, 0, 0, 0, 1, 0)
_MOST_FRAMES = 10_000
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)
_MAYBE_MR = ("MR", "OT", "SC", "")  # converters write "other" and "secondary capture"
# The first that matches counts, so "T1 FLAIR" is a T1 and "T2 MPR" is not.
_NAMES = {
    "localiser": r"locali[sz]er|scout|survey",
    T1: r"(?<![a-z])t1(?!\d)|t1w",
    "FLAIR": r"flair|dark.?fluid",
    "T2": r"(?<![a-z])t2(?!\d)|t2w|(?<![a-z])swi",
    "diffusion": r"diffusion|(?<![a-z])(dwi|dti|adc)(?![a-z])",
}
_T1_SEQUENCES = r"mp.?rage|spgr|bravo"
_AFTER_DYE = r"\+ ?c|(?<![a-z])(post|gd|gad|gado|km|ce)(?![a-z])"

warnings.filterwarnings("ignore", module="pydicom")  # they quote header values


class SeriesHeader(NamedTuple):
    """Equal for the frames that belong in one stack."""

    study: int | None  # a hash, or None if the file does not name its study
    series: int | None  # the same for its series
    number: str
    description: str
    kind: str  # such as "T1", "FLAIR" or "CT", or "" if the header does not show it
    with_dye: bool
    derived: bool  # worked out from another series
    variant: str  # its echo, and whether it is the magnitude or the phase
    shape: tuple[int, int]  # columns and rows
    plane: tuple[float, ...]  # the directions of a row and a column, rounded


class Frame(NamedTuple):
    header: SeriesHeader
    number: int  # within its file
    instance: int
    axes: Array  # rows: a step to the next column, row and slice, in mm left, back and up
    position: Array | None


def read_frames(data: bytes) -> Iterator[Frame]:
    """From the header alone. A report or a disc's index has none."""
    with errors_reported_as(_DAMAGED):
        file = _opened(data, stop_before_pixels=True)
        if "Rows" not in file:
            sop_class = file.get("SOPClassUID") or file.file_meta.MediaStorageSOPClassUID
            if "Image Storage" in sop_class.name:
                raise ValueError("The header breaks off.")
            return
        count = int(file.get("NumberOfFrames") or 1)
        if count > _MOST_FRAMES:
            raise InputError(f"The file has {count:,} frames; the limit is {_MOST_FRAMES:,}.")
        check_size(file.Columns, file.Rows, count)
        for number in range(count):
            yield _frame(file, number)


def read_pixels(data: bytes) -> Iterator[Array]:
    """Each frame as rows of grey levels, in which brighter is higher."""
    with errors_reported_as(_DAMAGED):
        file = _opened(data)
        syntax = file.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian).value
        if not get_decoder(syntax).is_available:
            raise InputError(f"This DICOM uses {syntax.name}. Save it uncompressed.")
        plugin = dicom_jpeg.PLUGIN if dicom_jpeg.is_available(syntax) else ""
        for number in range(int(file.get("NumberOfFrames") or 1)):
            yield _grey(file, number, pixel_array(file, index=number, decoding_plugin=plugin))


def _opened(data: bytes, stop_before_pixels: bool = False) -> Any:
    if DeflatedExplicitVRLittleEndian.encode() in data[:1024]:
        raise InputError("Deflated DICOM cannot be checked for size. Save it uncompressed.")
    return pydicom.dcmread(io.BytesIO(data), stop_before_pixels=stop_before_pixels, force=True)


def _find(file: Any, frame: int, group: str, name: str) -> Any:
    """Multi-frame files keep their tags in groups, shared or frame by frame. None if empty."""
    own = file.get("PerFrameFunctionalGroupsSequence") or []
    groups = [own[frame]] if frame < len(own) else []
    groups += file.get("SharedFunctionalGroupsSequence") or []
    holders = [*(item for each in groups for item in each.get(group) or []), file]
    values = (holder.get(name) for holder in holders)
    return next((value for value in values if value not in (None, "")), None)


def _frame(file: Any, number: int) -> Frame:
    directions = _find(file, number, "PlaneOrientationSequence", "ImageOrientationPatient")
    across, down = np.array(directions or _USUAL_AXIAL, float).reshape(2, 3)
    gaps, between, thickness = (
        _find(file, number, "PixelMeasuresSequence", name)
        for name in ("PixelSpacing", "SpacingBetweenSlices", "SliceThickness")
    )
    row_gap, column_gap = (float(gap) or 1.0 for gap in gaps or (1, 1))
    through = np.cross(across, down) * float(between or thickness or 1)
    axes = np.stack([across * column_gap, down * row_gap, through])
    place = _find(file, number, "PlanePositionSequence", "ImagePositionPatient")
    position = np.array(place, float).reshape(3) if place else None
    if not (np.isfinite(np.append(axes, place or 0)).all() and np.linalg.det(axes)):
        raise ValueError("The frame lies nowhere.")
    header = _series_header(file, number, tuple(np.append(across, down).round(2).tolist()))
    return Frame(header, number, _number(file.get("InstanceNumber"), int), axes, position)


def _number(value: Any, kind: type = float) -> Any:
    """0 if the tag is missing, or was overwritten to hide it."""
    return kind(value) if isinstance(value, int | float) else 0


def _series_header(file: Any, frame: int, plane: tuple[float, ...]) -> SeriesHeader:
    def text(name: str) -> str:
        return str(file.get(name) or "").strip()

    person = text("PatientID"), text("PatientName"), text("PatientBirthDate")
    study, series, number = map(text, ("StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber"))
    description = " ".join((text("SeriesDescription") or text("ProtocolName")).split())[:64]
    image_type = str(
        _find(file, frame, "MRImageFrameTypeSequence", "FrameType") or text("ImageType")
    )
    echo = _number(
        _find(file, frame, "MREchoSequence", "EffectiveEchoTime") or file.get("EchoTime")
    )
    dye = text("ContrastBolusAgent").lower() not in ("", "no", "none")
    return SeriesHeader(
        study=hash((person, study)) if study else None,
        series=hash((person, study, series)) if series or (study and number) else None,
        number=number[:12],
        description=description,
        kind=_kind(file, f"{description} {image_type}".lower(), echo),
        with_dye=dye or bool(re.search(_AFTER_DYE, description.lower())),
        derived="DERIVED" in image_type,
        variant=f"{echo:.0f} {image_type}",
        shape=(file.Columns, file.Rows),
        plane=plane,
    )


def _kind(file: Any, words: str, echo: float) -> str:
    """From the scanner's timings in milliseconds where they leave no doubt, and else the name."""
    if (modality := str(file.get("Modality") or "")) not in _MAYBE_MR:
        return {"PT": "PET"}.get(modality, modality[:16])
    repetition, inversion = (
        _number(file.get(name)) for name in ("RepetitionTime", "InversionTime")
    )
    if echo > 60 and repetition > 1500 and not re.search(_NAMES["diffusion"], words):
        return "FLAIR" if inversion > 1500 or re.search(_NAMES["FLAIR"], words) else "T2"
    words += f" {_find(file, 0, 'MRImageFrameTypeSequence', 'AcquisitionContrast')}".lower()
    if named := next((kind for kind, name in _NAMES.items() if re.search(name, words)), ""):
        return named
    timed_as_t1 = 0 < echo < 25 and (0 < repetition < 900 or 300 < inversion < 1500)
    return T1 if timed_as_t1 or re.search(_T1_SEQUENCES, words) else ""


def _grey(file: Any, frame: int, stored: Array) -> Array:
    if file.PhotometricInterpretation == "PALETTE COLOR":
        stored = apply_color_lut(stored, file)
    if stored.ndim == 3:
        return stored[..., :3] @ _LUMINANCE
    if file.get("ModalityLUTSequence"):
        grey = apply_modality_lut(stored, file).astype(np.float32)
    else:
        slope, intercept = (
            _number(_find(file, frame, "PixelValueTransformationSequence", name))
            for name in ("RescaleSlope", "RescaleIntercept")
        )
        grey = stored.astype(np.float32) * (slope or 1) + intercept
    if file.PhotometricInterpretation == "MONOCHROME1":
        grey = 2**file.BitsStored - 1 - grey
    padding = _padding(file, stored)
    if padding.any():
        grey[padding] = _black(grey[~padding])
    return np.nan_to_num(grey, copy=False, posinf=0, neginf=0)


def _padding(file: Any, stored: Array) -> Array:
    """Which pixels the file marks as no part of the picture."""
    ends = [file.get(name) for name in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    # The cast mends a signed value that was written as unsigned.
    values = np.array([end for end in ends if isinstance(end, int)]).astype(stored.dtype)
    if not values.size:
        return np.zeros(stored.shape, bool)
    return (stored >= values.min()) & (stored <= values.max())


def _black(levels: Array) -> float:
    """The background's level. Where padding is all the background there is, that is 0."""
    darkest = float(levels.min()) if levels.size else 0.0
    is_background = np.count_nonzero(levels == darkest) > 0.05 * levels.size
    return darkest if is_background else min(darkest, 0.0)
