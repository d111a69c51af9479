"""Volumes: formats, orientation from the header, the choice of slices, and privacy."""

import io
import pickle

import nibabel
import numpy as np
import pytest
from made_up_heads import SPACING, made_up_head
from scan_files import PATIENT, dicom, nifti, phantom, read

from thetalab.core.jobs import finish
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.predicting.classify import subjects
from thetalab.core.scans.volumes.volume_files import read_volume

SLICE = np.array(phantom())
SLICE[60:80, 45:60] //= 2  # a mark on one side, so that a mirror image shows
CLEAN = read(nifti(SLICE.T[:, :, None]))


def head(brain_slices):
    """Slices like the training ones between featureless ones, indexed right, forwards, up."""
    blob = ((SLICE > 40) * 180).astype(np.uint8)
    return np.stack([0 * blob] * 3 + [blob] * 7 + [SLICE] * brain_slices + [blob] * 9).T


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1), (1, 2, 0)])
@pytest.mark.parametrize("flips", [(1, 1, 1), (-1, 1, -1), (1, -1, 1)])
def test_any_storage_order_gives_the_same_slices(axes, flips):
    scans = read(("head.nii.gz", nifti(head(4), axes=axes, flips=flips)))
    assert scans.names == [f"head.nii.gz#slice {number}" for number in (11, 12, 13, 14)]
    assert scans.steps[0] == ("oriented from its header",)
    np.testing.assert_array_equal(scans.previews[0] > 90, CLEAN.previews[0] > 90)
    assert subjects(scans) == [("head.nii.gz", [0, 1, 2, 3])]


def test_no_more_is_taken_than_the_training_range_of_32_mm():
    assert len(read(nifti(head(30), np.diag([1, 1, 4, 1])))) == 8


def test_a_volume_with_nothing_suitable_is_refused_once():
    assert read(nifti(head(0))).accepted.tolist() == [False]


@pytest.mark.parametrize(
    ("pixels", "directions"),
    [
        (SLICE[::-1, ::-1], [1, 0, 0, 0, 1, 0]),
        (SLICE[:, ::-1], [1, 0, 0, 0, -1, 0]),
        (SLICE.T, [0, -1, 0, -1, 0, 0]),
    ],
)
def test_dicom_and_nifti_agree_on_left_and_front(pixels, directions):
    scans = read(dicom(pixels, ImageOrientationPatient=directions))
    np.testing.assert_array_equal(scans.aligned, CLEAN.aligned)


def test_another_plane_is_refused_from_the_header():
    assert "coronal" in read(dicom(SLICE, ImageOrientationPatient=[1, 0, 0, 0, 0, -1])).refusals[0]


def test_a_series_is_one_subject_in_order_of_height():
    files = [
        dicom(SLICE, SeriesInstanceUID=series, ImagePositionPatient=[0, 0, height])
        for series, height in (("1.2", 5), ("1.3", 0), ("1.2", -5), ("1.2", 1))
    ]
    assert [subject.rows for subject in subjects(read(*files))] == [[0, 1, 2], [3]]
    assert np.diff([place.depth for place in read(*files).volumes[:3]]).tolist() == [6, 4]


def test_two_volumes_of_one_name_stay_apart():
    file = "t1.nii.gz", nifti(head(2))
    assert subjects(read(file, file)) == [("t1.nii.gz", [0, 1]), ("t1.nii.gz (2)", [2, 3])]


def test_multi_frame_dicom_is_a_volume():
    assert len(read(dicom(head(4).T[:, ::-1, ::-1]))) == 4


def test_nothing_about_the_patient_is_kept():
    whole = dicom(SLICE, SeriesInstanceUID="1.2.98765")
    assert PATIENT.encode() in whole
    kept = pickle.dumps(read(whole, whole[:-900], nifti(head(1))))
    assert PATIENT.encode() not in kept and b"98765" not in kept


BLOCK = np.random.default_rng(0).integers(4096, size=(5, 6, 7)).astype(np.int16)
SIDEWAYS = np.array([[0, 0, -1, 0], [2, 0, 0, 0], [0, -3, 0, 0], [0, 0, 0, 1.0]])


def volume_of(data, img=None):
    return finish(read_volume(data, img and (lambda: img)))


def pair_of(image):
    files = image.make_file_map({"header": io.BytesIO(), "image": io.BytesIO()})
    image.to_file_map(files)
    return files["header"].fileobj.getvalue(), files["image"].fileobj.getvalue()


def with_header(data, **fields):
    header = nibabel.Nifti1Header(data[:348], check=False)
    for name, value in fields.items():
        header[name] = value
    return header.binaryblock + data[348:]


@pytest.mark.parametrize(
    "name", ["a.nii", "two.nii.gz", "a.mgz", "a.mgh", "pair.hdr", "pair.img", "analyze.img"]
)
def test_each_format_gives_the_slices_of_nifti(tmp_path, name):
    kinds = {"two": nibabel.Nifti2Image, "analyze": nibabel.AnalyzeImage}
    kind = kinds.get(name.split(".")[0], nibabel.Nifti1Image)
    nibabel.save(kind(head(4)[::-1], np.diag([-1, 1, 2, 1])), tmp_path / name)
    expected = read(nifti(head(4), np.diag([1, 1, 2, 1])))
    uploads = [MemoryFile(path.name, path.read_bytes()) for path in tmp_path.iterdir()]
    for sources in ([tmp_path / name], [tmp_path], list(tmp_path.iterdir()), uploads):
        scans = finish(read_scans(sources))
        np.testing.assert_array_equal(scans.aligned, expected.aligned)
        assert not scans.problems


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.MGHImage])
def test_voxels_and_spacing_are_nibabels(kind):
    image = kind(BLOCK, SIDEWAYS)
    volume, expected = volume_of(image.to_bytes()), nibabel.as_closest_canonical(image)
    np.testing.assert_array_equal(volume.voxels, expected.get_fdata())
    assert volume.spacing.tolist() == [1, 2, 3]


def test_half_of_a_pair_asks_for_the_other():
    hdr, img = pair_of(nibabel.AnalyzeImage(BLOCK, np.eye(4)))
    reasons = [problem.reason for problem in read(("a.hdr", hdr), ("b.img", img)).problems]
    assert "its .img" in reasons[0] and "its .hdr" in reasons[1]


@pytest.mark.parametrize(
    ("order", "orient"), [((0, 1, 2), 0), ((0, 2, 1), 1), ((1, 2, 0), 2), ((1, 2, 0), 0)]
)
def test_analyze_is_oriented_by_its_header_or_its_symmetry(order, orient):
    voxels = made_up_head().voxels.astype(np.int16)
    voxels[:, 92:, :30] = 0  # a real head is not the same above as below
    image = nibabel.AnalyzeImage(voxels[::-1].transpose(order), np.diag([*SPACING[list(order)], 1]))
    image.header["orient"] = bytes([orient])
    np.testing.assert_array_equal(volume_of(*pair_of(image)).voxels, voxels)


@pytest.mark.parametrize(("unit", "size"), [("meter", 0.002), ("mm", 2), ("micron", 2000)])
def test_niftis_units_are_turned_into_millimetres(unit, size):
    image = nibabel.Nifti1Image(BLOCK, np.diag([size, size, size, 1]))
    image.header.set_xyzt_units(unit, "sec")
    assert volume_of(image.to_bytes()).spacing.tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    "fields",
    [
        {"pixdim": [0, 1, 1, 1, 0, 0, 0, 0], "sform_code": 0, "qform_code": 1},
        {"pixdim": [1, 1, 1, 0, 0, 0, 0, 0], "sform_code": 0, "qform_code": 1},
        {"pixdim": [1, 1, 1, 0, 0, 0, 0, 0], "srow_z": [0, 0, 0, 0]},
    ],
)
def test_a_pixdim_of_0_is_read_quietly(fields, caplog):
    data = with_header(nibabel.Nifti1Image(BLOCK, np.eye(4)).to_bytes(), **fields)
    np.testing.assert_array_equal(volume_of(data).voxels, BLOCK)
    assert not caplog.records


def test_a_few_sagittal_slices_are_refused_as_such():
    assert "sagittal" in read(nifti(np.stack([SLICE] * 5))).refusals[0]
