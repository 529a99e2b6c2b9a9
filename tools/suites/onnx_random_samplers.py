"""Random nodes that read an image between its pixels."""

from __future__ import annotations

from math import prod

import numpy as np

from tools.suites.onnx_random_nodes import Node, Rng, either, int64, pick, sizes, values

_ROUNDING = 2e-5  # of a sum of a few weighted pixels


def grid_sample(rng: Rng) -> Node:
    axes, batch = pick(rng, 2, 2, 3), pick(rng, 1, 2)
    x = values(rng, [batch, pick(rng, 1, 3), *sizes(rng, axes, 1, 6)])
    grid = rng.uniform(-1, 1, [batch, *sizes(rng, axes, 1, 4), axes]) * pick(rng, 1, 1.5, 4)
    grid = pick(rng, grid, np.round(grid * 4) / 4)  # quarters lie on pixels, borders and ties
    opset = 20 if axes == 3 else pick(rng, 16, 20)
    attributes = {
        "mode": pick(rng, "nearest", "linear" if opset == 20 else "bilinear"),
        "padding_mode": pick(rng, "zeros", "border", "reflection"),
        "align_corners": pick(rng, 0, 1),
    }
    inputs = [x, either(rng, grid.astype(np.float32))]
    return Node("GridSample", inputs, attributes, opset, tolerance=_ROUNDING)


def affine_grid(rng: Rng) -> Node:
    axes, batch, align_corners = pick(rng, 2, 3), pick(rng, 1, 3), pick(rng, 0, 1)
    size = int64([batch, 2, *sizes(rng, axes, 1 + align_corners, 6)])
    inputs = [values(rng, [batch, axes, axes + 1]), size]
    return Node("AffineGrid", inputs, {"align_corners": align_corners}, 20, tolerance=_ROUNDING)


def deform_conv(rng: Rng) -> Node:
    batch, groups, offset_groups = pick(rng, 1, 2), pick(rng, 1, 1, 2, 4), pick(rng, 1, 2)
    channels, filters = 4 * pick(rng, 1, 2), groups * pick(rng, 1, 3)
    image, kernel = sizes(rng, 2, 5, 8), sizes(rng, 2, 1, 3)
    strides, dilations, pads = sizes(rng, 2, 1, 2), sizes(rng, 2, 1, 2), sizes(rng, 4, 0, 2)
    outputs = [
        (image[n] + pads[n] + pads[n + 2] - (kernel[n] - 1) * dilations[n] - 1) // strides[n] + 1
        for n in range(2)
    ]
    taps = offset_groups * prod(kernel)
    offsets = values(rng, [batch, 2 * taps, *outputs])
    inputs = [
        values(rng, [batch, channels, *image]),
        either(rng, values(rng, [filters, channels // groups, *kernel]) / 8),
        either(rng, pick(rng, offsets, np.round(offsets))),
        pick(rng, None, values(rng, [filters])),
        pick(rng, None, values(rng, [batch, taps, *outputs])),
    ]
    attributes = {"group": groups, "offset_group": offset_groups}
    window = {"strides": strides, "dilations": dilations, "pads": pads}
    return Node("DeformConv", inputs, attributes | window, 19, tolerance=_ROUNDING)


def roi_align(rng: Rng) -> Node:
    batch, count, opset = pick(rng, 1, 2), pick(rng, 1, 4), pick(rng, 10, 16)
    x = values(rng, [batch, 2, *sizes(rng, 2, 1, 7)])
    rois = rng.uniform(-4, 12, (count, 4)) * pick(rng, 1, 1, 8)
    rois = pick(rng, rois, np.round(rois)).astype(np.float32)
    attributes = {
        "mode": pick(rng, "avg", "max"),
        "output_height": pick(rng, 1, 2, 3),
        "output_width": pick(rng, 1, 2, 3),
        "sampling_ratio": pick(rng, 0, 0, 1, 2, 3),
        "spatial_scale": pick(rng, 1.0, 0.5, 0.3),
    }
    if opset == 16:
        attributes["coordinate_transformation_mode"] = pick(rng, "half_pixel", "output_half_pixel")
    inputs = [x, either(rng, rois), either(rng, rng.integers(batch, size=count))]
    return Node("RoiAlign", inputs, attributes, opset, tolerance=_ROUNDING)


GENERATORS = grid_sample, affine_grid, deform_conv, roi_align
