"""NIfTI, Analyze and MGH: the formats that hold a whole volume under one header.

nibabel reads the header and the voxels apart, since `load` would unpack extensions of any size.
"""

import gzip
import io
import logging
from collections.abc import Callable, Generator
from typing import Any

import numpy as np
from nibabel.analyze import AnalyzeHeader
from nibabel.freesurfer.mghformat import MGHHeader
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from nibabel.volumeutils import array_from_file

from thetalab.core.errors import InputError
from thetalab.core.nn.arrays import Array
from thetalab.core.reading.checks import check_size, errors_reported_as
from thetalab.core.scans.reading.formats import GZIP, MGH, NIFTI_1, NIFTI_2

from .volume import Volume, upright

_LONGEST_HEADER, _MOST_HEADER_BYTES = 540, 2**24
_MILLIMETRES = {1: 1000, 3: 0.001}  # in NIfTI's units: metres and micrometres
_RIGHT, _FRONT, _UP = np.eye(3)
# For each value of Analyze's `orient` byte: axial, coronal and sagittal, and the same flipped.
_ANALYZE_AXES = (
    (-_RIGHT, _FRONT, _UP),
    (-_RIGHT, _UP, _FRONT),
    (_FRONT, _UP, -_RIGHT),
    (-_RIGHT, -_FRONT, _UP),
    (-_RIGHT, -_UP, _FRONT),
    (_FRONT, -_UP, -_RIGHT),
)
_SAGITTAL = 2
_REPAIRS = logging.getLogger(__name__)  # nibabel's own logger prints each repair of a header
_REPAIRS.disabled = True


def read_volume(data: bytes, read_img: Callable[[], bytes] | None) -> Generator[str, None, Volume]:
    """The file's first volume. `read_img` reads the `.img` file that goes with a `.hdr`."""
    with errors_reported_as("The volume is damaged or incomplete."):
        stream = _opened(data)
        header = _header(stream.read(_LONGEST_HEADER))
        shape, kind = tuple(map(int, (*header.get_data_shape(), 1, 1)[:3])), header.get_data_dtype()
        if min(shape) < 1 or kind.kind not in "iuf":
            raise InputError("The file does not hold a grey volume.")
        check_size(*shape)
        offset = header.get_data_offset()
        if isinstance(header, Nifti1Header) and b"+" in header["magic"].item():
            offset = max(offset, header.single_vox_offset)
        elif not isinstance(header, MGHHeader):
            if not read_img:
                raise InputError("This is only a header. Give its .img file with it.")
            stream = _opened(read_img())
        if offset > _MOST_HEADER_BYTES:
            raise ValueError("The voxels start too far in.")
        voxels, plane_bytes = np.empty(shape, np.float32, "F"), shape[0] * shape[1] * kind.itemsize
        sign = -1 if "scl_slope" in header and header["scl_slope"] < 0 else 1
        count = max(1, 2**21 // plane_bytes)
        for first in range(0, shape[2], count):
            yield "Reading the volume"
            slab = voxels[:, :, first : first + count]
            slab[:] = array_from_file(slab.shape, kind, stream, offset + first * plane_bytes)
            blank = ~np.isfinite(slab)
            slab *= sign
            slab[blank] = 0
        return upright(voxels, _axes(header, voxels))


def _opened(data: bytes) -> Any:
    return gzip.open(io.BytesIO(data)) if data.startswith(GZIP) else io.BytesIO(data)


def _header(start: bytes) -> Any:
    if start.startswith(MGH):
        return MGHHeader(start[: MGHHeader.template_dtype.itemsize], check=False)
    if not start.startswith((*NIFTI_1, *NIFTI_2)):
        raise InputError("This gzip file is not a NIfTI, Analyze or MGZ volume. Unpack it first.")
    kinds = (Nifti2Header, Nifti1Header, AnalyzeHeader)
    kind: Any = next(kind for kind in kinds if kind.may_contain_header(start))
    header = kind(start[: kind.sizeof_hdr], check=False)
    header.check_fix(logger=_REPAIRS, error_level=np.inf)  # such as a pixdim of 0
    return header


def _axes(header: Any, voxels: Array) -> Array:
    if type(header) is AnalyzeHeader:
        return np.transpose(_ANALYZE_AXES[_analyze_order(header, voxels)]) * header["pixdim"][1:4]
    axes: Array = header.get_best_affine()[:3, :3].astype(float)
    if not axes[:, 2].any():  # as some programs write for a lone slice
        normal = np.cross(axes[:, 0], axes[:, 1])
        axes[:, 2] = normal / np.linalg.norm(normal)
    units = int(header["xyzt_units"]) % 8 if "xyzt_units" in header else 0
    return axes * _MILLIMETRES.get(units, 1)


def _analyze_order(header: Any, voxels: Array) -> int:
    """Many programs leave `orient` at 0. A head is sagittal if it mirrors from slice to slice."""
    stated = int.from_bytes(header["orient"].item())
    if 0 < stated < len(_ANALYZE_AXES):
        return stated
    if min(header["pixdim"][1:4] * voxels.shape) < 100:
        return 0
    coarse = voxels[::3, ::3, ::3]
    solid = coarse > coarse.mean()
    if not solid.any():
        return 0

    def mirrored_share(axis: int) -> float:
        shift = round(2 * np.nonzero(solid)[axis].mean()) - solid.shape[axis] + 1
        return float((solid & np.roll(np.flip(solid, axis), shift, axis)).sum() / solid.sum())

    return _SAGITTAL if mirrored_share(2) > mirrored_share(0) + 0.02 else 0
