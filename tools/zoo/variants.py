"""The zoo's models in other precisions, made by ONNX Runtime's own tools.

Inputs and outputs keep their types in every variant.
"""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import onnx
from onnxruntime import quantization
from onnxruntime.quantization.execution_providers import qnn
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from tools.zoo import cache

Samples = Sequence[Sequence[np.ndarray]]  # each has an array for each input

_CALIBRATED_ON_PHOTOGRAPHS = {"resnet18_trained"}
_PERTURBATIONS = 3
_PERTURBATION_SPREAD = 0.1


def calibration_inputs(name: str) -> list[list[np.ndarray]]:
    """The photographs, or else the model's sample inputs and a few seeded perturbations."""
    if name in _CALIBRATED_ON_PHOTOGRAPHS:
        return [[photograph[None]] for photograph in cache.photographs("calibrate")]
    inputs, random = cache.sample_inputs(name), np.random.default_rng(0)

    def perturbed(array: np.ndarray) -> np.ndarray:
        if array.dtype.kind != "f":
            return array
        # A factor keeps zeros, such as the batch index of an ROI.
        return array * random.normal(1, _PERTURBATION_SPREAD, array.shape).astype(array.dtype)

    return [inputs, *([perturbed(array) for array in inputs] for _ in range(_PERTURBATIONS))]


class _Reader(quantization.CalibrationDataReader):
    def __init__(self, model: Path, samples: Samples) -> None:
        names = [value.name for value in onnx.load(model).graph.input]
        self._feeds = (dict(zip(names, sample)) for sample in samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def to_int8(source: Path, result: Path, samples: Samples) -> None:
    """Q/DQ in int8, with a scale for each channel of the weights."""
    quantization.quantize_static(
        source,
        result,
        _Reader(source, samples),
        quant_format=quantization.QuantFormat.QDQ,
        per_channel=True,
    )


def to_qnn(source: Path, result: Path, samples: Samples) -> None:
    """Q/DQ as Qualcomm's docs advise: uint16 activations and uint8 weights."""
    prepared = result.with_suffix(".prepared.onnx")
    if qnn.qnn_preprocess_model(source, prepared):
        source = prepared
    config = qnn.get_qnn_qdq_config(
        source,
        _Reader(source, samples),
        activation_type=quantization.QuantType.QUInt16,
        weight_type=quantization.QuantType.QUInt8,
    )
    quantization.quantize(source, result, config)
    prepared.unlink(missing_ok=True)


def to_fp16(source: Path, result: Path, samples: Samples) -> None:
    model = OnnxModel(convert_float_to_float16(onnx.load(source), keep_io_types=True))
    model.topological_sort(is_deterministic=True)  # the converter appends its casts
    onnx.save(model.model, result)


class Variant(NamedTuple):
    convert: Callable[[Path, Path, Samples], None] | None
    tolerance: float  # the error up to which the table says that a result matches


VARIANTS = {
    "float": Variant(None, 1e-4),
    "fp16": Variant(to_fp16, 2e-2),
    "int8": Variant(to_int8, 1e-1),
    "qnn": Variant(to_qnn, 2e-2),
}


def model_path(name: str, variant: str = "float") -> Path:
    """Raises `ZooError` if ONNX Runtime's tools cannot make the variant."""
    exported, convert = cache.exported_path(name), VARIANTS[variant].convert
    if convert is None:
        return exported
    path = exported.with_suffix(f".{variant}.onnx")
    if path.exists():
        return path
    samples = calibration_inputs(name)
    # The tools write beside their input, and another process may be making the same file.
    with TemporaryDirectory(dir=cache.folder()) as scratch:
        source, result = Path(shutil.copy(exported, scratch)), Path(scratch, path.name)
        logging.disable(logging.WARNING)  # they warn of each tensor that they leave alone
        try:
            convert(source, result, samples)
        except Exception as error:  # their errors share no other base
            raise cache.ZooError(f"cannot make {name} in {variant}: {error!r}") from error
        finally:
            logging.disable(logging.NOTSET)
        return result.replace(path)
