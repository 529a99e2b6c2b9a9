"""Where the zoo's files are kept, and the PyTorch environment that exports the missing ones.

TOSA_LITE_ZOO names another folder for the files, and TOSA_LITE_ZOO_VENV another environment.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from tools.environments import InstallError, cache_folder, python_with

# Weights are random, except where a name ends in `_trained`.
NAMES = (
    "resnet18_trained",
    "mobilenet_v2",
    "mobilenet_v3_small",
    "squeezenet1_1",
    "convnext_atto",
    "deit_tiny_patch16_224",
    "poolformer_s12",
    "deeplabv3",
    "segnet",
    "pspnet",
    "espcn",
    "ds_cnn_keywords",
    "crnn_lstm",
    "spatial_transformer",
    "deformable_conv",
    "point_pillars",
    "ssdlite",
    "faster_rcnn",
    "roi_align_head",
    "yolov8n",
    "yolov10n",
    "detr",
    "rt_detr",
    "whisper_encoder_trained",
    "minilm_trained",
    "llama_tiny",
)

_REQUIREMENTS = (
    "torch==2.14.1",
    "torchvision==0.29.1",
    "timm",
    "transformers",
    "onnx",
    "onnxscript",
    "onnxruntime",
    "scikit-image",
    "ultralytics",
)
_NO_REPORTING = {"YOLO_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1"}
_ROOT = Path(__file__).parents[2]


class ZooError(Exception):
    """A file of the zoo cannot be made."""


def folder() -> Path:
    return cache_folder("TOSA_LITE_ZOO", "zoo")


def _call(purpose: str, *command: str | Path) -> None:
    print(f"zoo: {purpose}", file=sys.stderr, flush=True)
    if subprocess.run(
        command, cwd=_ROOT, env=os.environ | _NO_REPORTING, stdout=sys.stderr
    ).returncode:
        raise ZooError(f"{purpose} failed")


def _python_with_pytorch() -> Path:
    try:
        home = cache_folder("TOSA_LITE_ZOO_VENV", "zoo-venv")
        return python_with("PyTorch", _REQUIREMENTS, home)
    except InstallError as error:
        raise ZooError(str(error)) from None


def _run_exporter(purpose: str, *names: str) -> None:
    _call(purpose, _python_with_pytorch(), "-m", "tools.zoo.exporter", folder(), *names)


def export(names: Iterable[str]) -> None:
    """Exports those that are missing, in one process, since PyTorch is slow to start."""
    missing = [name for name in names if not (folder() / f"{name}.npz").exists()]
    if unknown := set(missing) - set(NAMES):
        raise ZooError(f"the zoo has no model '{min(unknown)}'")
    if missing:
        _run_exporter(f"exporting {', '.join(missing)}", *missing)


def exported_path(name: str) -> Path:
    export([name])
    return folder() / f"{name}.onnx"


def sample_inputs(name: str) -> list[np.ndarray]:
    """The inputs that the model was exported with. Every variant takes them."""
    with np.load(exported_path(name).with_suffix(".npz")) as stored:
        return [stored[key] for key in stored.files if key.startswith("in")]


def photographs(use: Literal["calibrate", "test"]) -> np.ndarray:
    """32 crops of scikit-image's photographs, as [32, 3, 224, 224], normalized for ImageNet."""
    path = folder() / f"photos_{use}.npy"
    if not path.exists():
        _run_exporter("cropping the photographs")
    return np.load(path)
