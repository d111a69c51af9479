"""Finding the brain in a whole head, and refusing when that fails."""

import io
import zipfile

import nibabel
import numpy as np
import pydicom
import pytest
from made_up_heads import AFFINE, SPACING, made_up_head, series
from scan_files import dicom, nifti, zipped
from scipy import ndimage
from scipy.spatial.transform import Rotation

from thetalab.core.jobs import finish
from thetalab.core.limits import GUESTS_ONLY_VARIABLE
from thetalab.core.reading.listing import MemoryFile
from thetalab.core.scans.loading import read_scans
from thetalab.core.scans.predicting.classify import classify_files
from thetalab.core.scans.predicting.models import shipped_model
from thetalab.core.scans.predicting.report import report
from thetalab.core.scans.volumes.brain import CUT_OFF, NOT_FOUND, NOT_T1, find_brain
from thetalab.core.scans.volumes.series import GAPS
from thetalab.core.scans.volumes.slicing import CUT_OUT, UNLIKE
from thetalab.core.scans.volumes.volume import Volume


def classified(source):
    source = MemoryFile("head", source) if isinstance(source, bytes) else source
    return finish(classify_files(shipped_model("calibrated"), [source]))


def answer(source):
    (row,) = report(classified(source))
    return row


@pytest.fixture(scope="module")
def plain():
    return classified(nifti(made_up_head().voxels, AFFINE))


def test_the_brain_is_found_and_the_scalp_left_out():
    voxels, truth = made_up_head()
    steps = []
    work = find_brain(Volume(voxels, SPACING))
    with pytest.raises(StopIteration) as end:
        while True:
            steps.append(next(work))
    mask = ndimage.zoom(
        end.value.value.mask, np.divide(truth.shape, end.value.value.mask.shape), order=0
    )
    assert 2 * (mask & truth).sum() / (mask.sum() + truth.sum()) > 0.95
    assert not (mask & ~truth & (voxels > 1000)).any()
    assert len(steps) > 30


def test_a_head_is_answered_with_its_outline(plain):
    (row,) = report(plain)
    assert row["status"] == "classified" and CUT_OUT in row["steps"]
    outlines = plain.scans.volume_record(0).outlines
    assert [each.caption for each in outlines] == ["Axial"] * 4 + ["Coronal", "Sagittal"]
    for _, pixels, brain in outlines:
        scalp = pixels > 240
        assert brain.mean() > 0.2 and scalp.any() and not (scalp & brain).any()


def test_a_sagittal_series_gives_the_answer_of_its_nifti(plain):
    files = classified(zipped(series(made_up_head().voxels, "sagittal")))
    np.testing.assert_array_equal(files.outputs, plain.outputs)


def test_a_tilted_unevenly_lit_and_noisy_head_keeps_its_answer(plain):
    voxels = np.pad(made_up_head().voxels.astype(np.float32), 4)
    turn = Rotation.from_euler("xyz", (12, -8, 10), degrees=True).as_matrix()
    matrix, centre = np.diag(1 / SPACING) @ turn @ np.diag(SPACING), np.divide(voxels.shape, 2)
    voxels = ndimage.affine_transform(voxels, matrix, centre - matrix @ centre, order=1)
    voxels *= np.linspace(0.75, 1.25, voxels.shape[1])[:, None]
    voxels = np.abs(voxels + np.random.default_rng(0).normal(scale=20, size=voxels.shape))
    expected = report(plain)[0]["any_dementia"]
    assert answer(nifti(voxels, AFFINE))["any_dementia"] == pytest.approx(expected, abs=0.08)


def shaded(fluid, grey, white):
    voxels, brain = made_up_head()
    inside = np.interp(voxels, (340, 620, 820), (fluid, grey, white))
    return np.where(brain, inside, voxels).astype(np.int16)


def featureless():
    voxels, brain = made_up_head()
    depth = ndimage.distance_transform_edt(brain, SPACING)
    return np.where(brain, np.interp(depth, (5, 12), (600, 820)), voxels)


def as_ct():
    brain = made_up_head().brain
    outside = ndimage.distance_transform_edt(~brain, SPACING)
    return np.select([brain, outside < 7, outside < 14], [shaded(8, 38, 28), 1200, 0], -1000)


@pytest.mark.parametrize(
    ("make", "reasons"),
    [
        (lambda: shaded(1500, 900, 650), (NOT_T1, NOT_FOUND)),
        (lambda: shaded(100, 850, 700), (NOT_T1,)),
        (as_ct, (NOT_T1, NOT_FOUND)),
        (featureless, (UNLIKE,)),
        (lambda: made_up_head().voxels[:, :, 34:], (CUT_OFF,)),
        (lambda: made_up_head().voxels[:, 55:], (CUT_OFF,)),
        (lambda: np.zeros((90, 110, 30)), (NOT_FOUND,)),
        (lambda: np.random.default_rng(0).integers(900, size=(90, 110, 30)), (NOT_FOUND,)),
    ],
    ids=["T2", "FLAIR", "CT", "featureless", "top half", "no back", "blank", "noise"],
)
def test_what_is_no_whole_t1_head_is_refused_once_with_its_outline(make, reasons):
    scans = finish(read_scans([MemoryFile("head", nifti(make().astype(np.int16), AFFINE))]))
    assert len(scans) == 1 and scans.refusals[0] in reasons
    assert scans.volume_record(0).outlines


def test_a_stripped_t1_is_taken_as_it_is_and_a_stripped_flair_refused():
    voxels, brain = made_up_head()
    row = answer(nifti(voxels * brain, AFFINE))
    assert row["status"] == "classified" and CUT_OUT not in row["steps"]
    assert answer(nifti(shaded(100, 850, 700) * brain, AFFINE))["reason"] == NOT_T1


def test_one_slice_with_its_skull_on_is_refused():
    assert answer(dicom(made_up_head().voxels[:, :, 36].T))["status"] == "refused"


def test_a_head_with_many_files_missing_is_refused():
    files = series(made_up_head().voxels)
    assert answer(zipped(dict(list(files.items())[:30])))["reason"] == GAPS


def test_two_real_visits_agree(shared):
    first, second = (answer(shared / "heads" / f"patient_visit_{n}.nii.gz") for n in (1, 2))
    assert first["any_dementia"] == pytest.approx(second["any_dementia"], abs=0.10)
    assert min(first["slices"], second["slices"]) >= 16


def test_a_real_series_gives_the_answer_of_its_nifti(shared):
    path = shared / "heads" / "adult_t1_dicom.zip"
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".dcm")]
        files = [pydicom.dcmread(io.BytesIO(archive.read(name))) for name in names]
    files.sort(key=lambda file: file.ImagePositionPatient[2])
    steps = np.reshape(files[0].ImageOrientationPatient, (2, 3)).T * files[0].PixelSpacing[::-1]
    through = np.subtract(files[-1].ImagePositionPatient, files[0].ImagePositionPatient) / 383
    affine = np.eye(4)
    affine[:3, :3] = np.diag([-1, -1, 1]) @ np.column_stack([steps, through])
    image = nibabel.Nifti1Image(np.stack([file.pixel_array for file in files]).T, affine)
    row = answer(path)
    assert row["status"] == "classified"
    assert row["probabilities"] == answer(image.to_bytes())["probabilities"]


def test_a_real_stripped_brain_is_taken_as_it_is(shared):
    row = answer(shared / "heads" / "stripped.nii.gz")
    assert row["status"] == "classified" and CUT_OUT not in row["steps"]


@pytest.mark.parametrize("as_series", [False, True])
def test_a_remembered_head_is_not_cut_again_unless_it_changes_or_goes(as_series):
    def head(voxels):
        return MemoryFile("head", zipped(series(voxels)) if as_series else nifti(voxels, AFFINE))

    def reading(*files):
        work, texts = read_scans(files, heads=heads), set()
        with pytest.raises(StopIteration) as end:
            while True:
                texts.add(next(work).text)
        return end.value.value, "Finding the brain" in texts

    heads, voxels, other = {}, made_up_head().voxels, MemoryFile("other", b"unreadable")
    whole = head(voxels)
    (first, searched), (again, searched_again) = reading(whole), reading(other, whole)
    assert searched and not searched_again
    assert again.names == first.names and np.array_equal(again.aligned, first.aligned)
    assert reading(head(voxels[::-1]))[1] and len(heads) == 1
    reading(other)
    assert not heads


def test_a_volume_over_a_guests_limit_is_called_a_volume(monkeypatch):
    monkeypatch.setenv(GUESTS_ONLY_VARIABLE, "1")
    header = nibabel.Nifti1Header()
    header.set_data_shape((400, 400, 200))
    (problem,) = finish(read_scans([MemoryFile("head", header.binaryblock)])).problems
    assert "400 x 400 x 200 voxels" in problem.reason and "your own computer" in problem.reason
