"""DICOM: pixels however they are stored, series in any order, and discs."""

import io
import pickle
from argparse import Namespace
from functools import partial

import imagecodecs
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_heads import AFFINE, PLANES, changed, disc_index, multi_frame, series, slices_of
from made_up_slices import made_up_person
from pydicom import uid
from pydicom.encaps import encapsulate
from scan_files import PATIENT, dicom, nifti, read, zipped

from thetalab.commands.classify import classify
from thetalab.core.jobs import finish
from thetalab.core.limits import GUEST, GUESTS_ONLY_VARIABLE
from thetalab.core.reading.listing import ListedFile
from thetalab.core.scans.predicting.classify import subjects
from thetalab.core.scans.volumes.dicom import read_frames, read_pixels
from thetalab.core.scans.volumes.series import assemble, survey

BRAIN = np.stack(made_up_person(0, 1, slices=12)).T.astype(np.uint16) * 10
LEVELS = np.ascontiguousarray(BRAIN[::-1, ::-1, 0].T)
BLOCK = np.random.default_rng(0).integers(4096, size=(12, 14, 16))
ENCODERS = {
    uid.JPEGLosslessSV1: partial(imagecodecs.jpeg8_encode, lossless=True, bitspersample=12),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k", bitspersample=12),
    uid.JPEGExtended12Bit: partial(imagecodecs.jpeg8_encode, level=100, bitspersample=12),
}


def compressed(syntax, frame):
    return changed(dicom(LEVELS), syntax, PixelData=encapsulate([bytes(frame)]))


def assembled(*contents):
    files = [
        ListedFile(str(number), lambda data=data: data) for number, data in enumerate(contents)
    ]
    (stack,) = finish(survey(files, 0))[0]
    return finish(assemble(stack, files))


@pytest.mark.parametrize("syntax", ENCODERS, ids=lambda syntax: syntax.keyword)
def test_compressed_pixels_are_those_that_were_saved(syntax):
    (pixels,) = read_pixels(compressed(syntax, ENCODERS[syntax](LEVELS)))
    np.testing.assert_allclose(pixels, LEVELS, atol=2 * (syntax == uid.JPEGExtended12Bit))


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_compressed_pixels_keep_their_sign(syntax):
    signed = LEVELS.astype(np.int16) - 1000
    file = compressed(syntax, ENCODERS[syntax](signed.view(np.uint16) & 0xFFF))
    tags = {"PixelRepresentation": 1}
    if syntax == uid.JPEGLSLossless:  # its encoder takes all 16 bits
        file, tags["BitsStored"] = compressed(syntax, ENCODERS[syntax](signed.view(np.uint16))), 16
    np.testing.assert_array_equal(next(read_pixels(changed(file, **tags))), signed)


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless])
def test_a_frame_that_is_cut_short_or_of_another_size_is_damaged(syntax):
    encode = ENCODERS[syntax]
    for frame in (encode(LEVELS)[:5000], encode(np.tile(LEVELS, 3)), encode(LEVELS.T.copy())):
        assert "damaged" in read(compressed(syntax, frame)).problems[0].reason


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless])
@given(st.integers(0, 80), st.integers(0, 255))
def test_a_damaged_frame_costs_at_most_its_file(syntax, place, value):
    frame = bytearray(ENCODERS[syntax](LEVELS))
    frame[place] = value
    assert read(compressed(syntax, frame), dicom(LEVELS)).accepted[-1]


def test_a_palette_is_looked_up():
    order = np.random.default_rng(0).permutation(256)
    table = (np.argsort(order) * 257).astype("<u2").tobytes()
    file, stream = pydicom.dcmread(io.BytesIO(dicom(LEVELS))), io.BytesIO()
    file.set_pixel_data(order[LEVELS // 10].astype(np.uint8), "PALETTE COLOR", 8)
    for colour in ("Red", "Green", "Blue"):
        file.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
        file.add_new(f"{colour}PaletteColorLookupTableData", "OW", table)
    file.save_as(stream)
    np.testing.assert_allclose(next(read_pixels(stream.getvalue())), LEVELS * 25.7, rtol=1e-5)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"RescaleSlope": None, "RescaleIntercept": None}, LEVELS),
        ({"RescaleSlope": None, "RescaleIntercept": -5}, LEVELS - 5.0),
        ({"RescaleSlope": 2.5, "RescaleIntercept": 0}, LEVELS * 2.5),
        ({"PixelData": (LEVELS | 0xA000).tobytes()}, LEVELS),  # only 12 bits are the picture
    ],
)
def test_stored_numbers_become_grey_levels(tags, expected):
    np.testing.assert_array_equal(next(read_pixels(changed(dicom(LEVELS), **tags))), expected)


@pytest.mark.parametrize("black", [0, 700])
@pytest.mark.parametrize("tags", [{}, {"PixelPaddingRangeLimit": 3990}])
def test_padding_is_background(black, tags):
    padded = LEVELS + black
    padded[:12, :12], padded[-12:, -12:] = 4000, tags.get("PixelPaddingRangeLimit", 4000)
    (pixels,) = read_pixels(dicom(padded, PixelPaddingValue=4000, **tags))
    np.testing.assert_array_equal(pixels, LEVELS + black)


def test_padding_that_is_all_the_background_leaves_the_contrast_alone():
    np.testing.assert_array_equal(next(read_pixels(dicom(LEVELS, PixelPaddingValue=0))), LEVELS)


def test_the_real_cases_read_as_their_picture(shared):
    names = ("slice.png", "slice_padded.dcm", "slice_lossless.dcm")
    picture, *others = read(*((shared / "cases" / name).read_bytes() for name in names)).aligned
    assert len(others) == 2 and np.abs(np.int16(others) - picture).max() <= 2


@pytest.mark.parametrize("plane", PLANES)
def test_a_series_in_any_plane_and_order_is_its_voxels(plane):
    spacing = np.array([1.0, 1.5, 2.0])
    slices = slices_of(BLOCK, plane, spacing)
    shuffled = [slices[place] for place in np.random.default_rng(0).permutation(len(slices))]
    for files in (series(BLOCK, plane, spacing).values(), [multi_frame(shuffled)]):
        volume = assembled(*files)
        np.testing.assert_array_equal(volume.voxels, BLOCK)
        np.testing.assert_array_equal(volume.spacing, spacing)


def test_a_series_gives_the_slices_of_its_nifti_however_it_is_given():
    expected, files = read(nifti(BRAIN, AFFINE)), series(BRAIN)
    assert expected.accepted.sum() == 12
    for scans in (read(zipped(files)), read(*files.items()), read(*reversed(files.items()))):
        np.testing.assert_array_equal(scans.aligned, expected.aligned)
        assert subjects(scans)[0].name.endswith("series/IM0000")


def test_a_lost_file_is_filled_in_from_its_neighbours():
    ramp = np.broadcast_to(np.arange(12)[:, None, None] * 10, BLOCK.shape)
    files = [
        dicom(pixels, SeriesInstanceUID="1.2", **tags)
        for pixels, tags in slices_of(ramp, "sagittal")
    ]
    np.testing.assert_allclose(assembled(*files[:5], *files[6:]).voxels, ramp)
    assert "filled" in read(*files[:5], *files[6:]).volume_record(0).notes[0]


def test_a_broken_file_in_a_series_is_named():
    files = series(BRAIN)
    files["series/IM0005"] = files["series/IM0005"][:-900]
    (problem,) = read(*files.items()).problems
    assert problem.reason.startswith("series/IM0005: ")


@pytest.mark.parametrize(
    "tags",
    [
        lambda n: {"SeriesInstanceUID": ""},
        lambda n: {"SeriesInstanceUID": "", "StudyInstanceUID": f"1.{n}", "SeriesNumber": 1},
        lambda n: {"SeriesInstanceUID": "1.2", "PatientID": str(n)},
        lambda n: {"SeriesInstanceUID": "1.2", "ImagePositionPatient": [0, 0, 0]},
        lambda n: {"SeriesInstanceUID": "1.2", "ImagePositionPatient": None},
    ],
)
def test_files_that_may_be_of_different_people_stay_apart(tags):
    files = [dicom(LEVELS, **{"ImagePositionPatient": [0, 0, n]} | tags(n)) for n in range(3)]
    assert len(subjects(read(*files))) == 3


@pytest.mark.parametrize("tags", [{}, {"SeriesInstanceUID": "1.3"}])
def test_two_people_under_made_up_uids_stay_apart(tags):
    scans = read(zipped(series(BRAIN, folder="a") | series(BRAIN[::-1], folder="b", **tags)))
    assert [name for name, _ in subjects(scans)] == ["scan0/a/IM0000", "scan0/b/IM0000"]


def test_a_series_without_a_uid_is_known_by_its_study_and_number():
    assert len(subjects(read(zipped(series(BRAIN, SeriesInstanceUID="", SeriesNumber=4))))) == 1


@pytest.mark.parametrize(
    ("tags", "kind"),
    [
        ({"SeriesDescription": "sT1W_3D_TFE"}, "T1"),
        ({"SeriesDescription": "Ax T1 FLAIR", "EchoTime": 24, "RepetitionTime": 2000}, "T1"),
        ({"SeriesDescription": "MP-RAGE"}, "T1"),
        ({"EchoTime": 3, "RepetitionTime": 2300, "InversionTime": 900}, "T1"),
        ({"SeriesDescription": "t2_space_MPR"}, "T2"),
        ({"SeriesDescription": "T1", "EchoTime": 100, "RepetitionTime": 4000}, "T2"),
        ({"EchoTime": 120, "RepetitionTime": 9000, "InversionTime": 2500}, "FLAIR"),
        ({"SeriesDescription": "t2_tirm_dark-fluid"}, "FLAIR"),
        ({"SeriesDescription": "visit2", "EchoTime": None}, ""),
        ({"SeriesDescription": "T1", "Modality": "CT"}, "CT"),
    ],
)
def test_the_kind_of_scan_is_read_from_the_header(tags, kind):
    assert next(read_frames(dicom(LEVELS, **tags))).header.kind == kind
    assert read(dicom(LEVELS, **tags)).accepted[0] == (kind in ("T1", ""))


def disc(*descriptions, study="1.1"):
    files = {"DICOMDIR": disc_index(), "VIEWER/VIEW.EXE": b"MZ", "AUTORUN.INF": b"[autorun]"}
    for number, description in enumerate(descriptions, 1):
        tags = {"SeriesInstanceUID": f"1.2.{number}", "StudyInstanceUID": study}
        tags |= {"SeriesNumber": number, "SeriesDescription": description}
        files |= series(BRAIN, folder=f"DICOM/{study}/S{number}", **tags)
    return files


def test_a_disc_lists_its_series_and_takes_the_t1_without_dye():
    scans = read(("disc.zip", zipped(disc("Localizer", "T2 TSE", "T1 +C", "T1 SE", "FLAIR"))))
    assert subjects(scans) == [("disc.zip/DICOM/1.1/S4/IM0000", list(range(12)))]
    assert scans.accepted.all() and not scans.problems
    first, *listed = scans.volume_record(0).notes
    assert first.startswith("The study has 5 series. Series 4 “T1 SE” was taken.")
    assert listed[1] == "Series 2 “T2 TSE”: T2, 12 axial slices, from disc.zip/DICOM/1.1/S2/IM0000."
    assert len(listed) == 5 and PATIENT.encode() not in pickle.dumps(scans)


def test_the_command_prints_a_discs_list_under_its_answer(tmp_path, capsys):
    (tmp_path / "disc.zip").write_bytes(zipped(disc("T2", "T1")))
    options = {"model": "calibrated", "thetas": None, "json": False, "csv": False}
    classify(Namespace(paths=[str(tmp_path / "disc.zip")], **options))
    answer, caution, *notes = capsys.readouterr().out.splitlines()
    assert answer.startswith("disc.zip/DICOM/1.1/S2/IM0000: ") and "12 slices pooled" in answer
    assert "not been checked" in caution and notes[1].startswith("  Series 1 “T2”")


def test_a_disc_without_a_t1_is_refused_once_with_its_list():
    scans = read(zipped(disc("T2", "FLAIR")))
    assert scans.accepted.tolist() == [False]
    assert scans.volume_record(0).notes[0] == "The study has 2 series. None is a T1 scan."


def test_each_study_on_a_disc_gets_its_answer():
    assert len(subjects(read(zipped(disc("T2", "T1") | disc("T1", "T2", study="1.5"))))) == 2


def test_a_discs_index_is_a_problem_only_when_alone():
    assert not read(disc_index(), dicom(LEVELS)).problems
    assert "no image" in read(disc_index()).problems[0].reason


def test_a_series_past_the_limit_is_refused_before_any_pixel_is_read(monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    monkeypatch.setattr("thetalab.core.limits.GUEST", GUEST._replace(image_pixels=10**5))
    without_pixels = {name: data[: -LEVELS.nbytes] for name, data in series(BRAIN).items()}
    (problem,) = read(zipped(without_pixels)).problems
    assert "megapixels" in problem.reason
