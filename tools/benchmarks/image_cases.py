"""The samplers, the upsamplers and Erf, for `lowerings`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tools.benchmarks.roi_pool import BINS, MAP, ROIS, STRIDE, proposals
from tools.suites.onnx_random_nodes import Fixed, Node, Rng
from tosa_lite.lowering.elementary import ERF_FOR_F32

Case = Callable[[Rng], Node]


def _roi_align(rng: Rng) -> Node:
    """Faster R-CNN's head."""
    inputs = [
        rng.standard_normal(MAP, np.float32),
        proposals(rng)[:, 1:].copy(),
        np.zeros(ROIS, np.int64),
    ]
    bins = {"output_height": BINS[0], "output_width": BINS[1]}
    attributes = {**bins, "sampling_ratio": 2, "spatial_scale": 1 / STRIDE}
    return Node("RoiAlign", inputs, attributes, tolerance=1e-4)


def _grid_sample(rng: Rng) -> Node:
    """RT-DETR's deformable attention, on its largest map."""
    grid = rng.uniform(-1, 1, (8, 300, 4, 2)).astype(np.float32)
    return Node(
        "GridSample", [rng.standard_normal((8, 32, 80, 80), np.float32), grid], tolerance=1e-4
    )


def _deform_conv(rng: Rng) -> Node:
    """In the third stage of a ResNet-50."""
    x, weight, offsets = (
        rng.standard_normal(shape, np.float32)
        for shape in ((1, 128, 28, 28), (128, 128, 3, 3), (1, 18, 28, 28))
    )
    return Node("DeformConv", [x, Fixed(weight / 32), offsets], {"pads": [1] * 4}, tolerance=1e-4)


def _resize(mode: str, shape: tuple[int, ...], factor: int) -> Case:
    def node(rng: Rng) -> Node:
        inputs = [
            rng.standard_normal(shape, np.float32),
            None,
            Fixed(np.float32([1, 1, factor, factor])),
        ]
        return Node("Resize", inputs, {"mode": mode}, tolerance=1e-5)

    return node


def _conv_transpose(kernel: int) -> Case:
    """A step of a U-Net's decoder."""

    def node(rng: Rng) -> Node:
        x = rng.standard_normal((1, 128, 56, 56), np.float32)
        weight = rng.standard_normal((128, 64, kernel, kernel), np.float32) / 16
        attributes = {"strides": [2, 2], "pads": [(kernel - 2) // 2] * 4}
        return Node("ConvTranspose", [x, Fixed(weight)], attributes, tolerance=1e-4)

    return node


def _erf(rng: Rng) -> Node:
    """In BERT-base's feed-forward layer."""
    return Node(
        "Erf", [rng.standard_normal((1, 128, 3072), np.float32)], tolerance=ERF_FOR_F32.error
    )


CASES: dict[str, Case] = {
    "RoiAlign": _roi_align,
    "GridSample": _grid_sample,
    "DeformConv": _deform_conv,
    "Resize nearest x2": _resize("nearest", (1, 128, 40, 40), 2),  # YOLOv8's neck
    "Resize linear x2": _resize("linear", (1, 64, 128, 128), 2),  # a U-Net's decoder
    "Resize linear x8": _resize("linear", (1, 21, 65, 65), 8),  # DeepLabV3's head
    "Resize linear x2, 540 rows": _resize("linear", (1, 3, 540, 960), 2),  # video
    "ConvTranspose 2x2": _conv_transpose(2),
    "ConvTranspose 4x4": _conv_transpose(4),
    "Erf": _erf,
}
