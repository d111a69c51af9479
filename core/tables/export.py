"""The forms in which a table model can leave Theta Lab."""

from ..model import Model, model_bytes


def export(model: Model, suffix: str) -> bytes:
    """A NumPy script for ".py", an ONNX graph for ".onnx", and otherwise our own model file."""
    if suffix.lower() == ".py":
        from .export_script import numpy_script

        return numpy_script(model).encode()
    if suffix.lower() == ".onnx":
        from .export_onnx import onnx_bytes

        return onnx_bytes(model)
    return model_bytes(model)
