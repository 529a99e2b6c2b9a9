"""Resizes that interpolate. One that takes the nearest input only moves integers."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import producer
from tosa_lite.lowering.operands import MAX_LISTED, Value, dims, need, rank
from tosa_lite.numerics import np
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.resize.geometry import Axis
from tosa_lite.operators.resize.lowerings import Sampling, resized_image, sampling_of
from tosa_lite.quantization.integer.fixed_point import grid_between, rounded
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, form
from tosa_lite.quantization.integer.products import dense
from tosa_lite.quantization.integer.weights import weights_for

_POINT_ERROR = 1e-6  # of an axis's length: ONNX Runtime works out where an output lies in f32


@form
def resize(op: Resize, b: FormBuilder) -> Value | None:
    """qcast(resize(x)) = rescale(resize(x)), or a constant matrix product along each axis"""
    if op.filter == "NEAREST":
        return None
    need(not op.crops, "it may sample outside its input")
    x, changed = b.fixed(op.input), op.changed_axes()
    axes = [axis for axis in changed if axis.size > 1]
    b.error += 2 * x.largest * _POINT_ERROR * sum(axis.size for axis in axes)
    if not axes:
        result = rounded(b, [x])
    else:
        result = (op.is_bilinear and _bilinear(b, x, axes)) or _by_matrices(b, op, x, axes)
    for axis in changed:  # a single row or column is repeated
        count = len(axis.points) if axis.size == 1 else 1
        result = b.tile(result, with_size((1,) * rank(result), axis.number, count))
    return result


def _bilinear(b: FormBuilder, x: Fixed, axes: Sequence[Axis]) -> Value | None:
    """If TOSA's `resize` has these points, and the target takes it."""
    found = {axis.number: sampling_of(axis, None) for axis in axes}
    if rank(x.value) != 4 or not found.keys() <= {2, 3} or None in found.values():
        return None
    if x.bits > 8 and not b.settings.has_int16:
        return None
    rows, columns = (found.get(axis) or Sampling() for axis in (2, 3))
    sums = resized_image(b, b.transpose(x.value, (0, 2, 3, 1)), rows, columns, "BILINEAR")
    op = producer(sums, tosa.Resize)
    if op is None or not b.settings.takes(op):
        return None
    weight = rows.numerator * columns.numerator
    result = rounded(b, [Fixed(sums, x.scale / weight, x.zero * weight, x.reach * weight)])
    return b.transpose(result, (0, 3, 1, 2))


def _by_matrices(b: FormBuilder, op: Resize, x: Fixed, axes: Sequence[Axis]) -> Value:
    for axis in axes:
        outputs = len(axis.points)
        need(outputs * axis.size <= MAX_LISTED, f"an axis of {axis.size} is too long")
        matrix = np.zeros((outputs, axis.size))
        positions, factors = op.taps(axis)
        np.add.at(matrix, (np.arange(outputs), positions), factors)
        gain = float(np.abs(matrix).sum(axis=1).max())
        b.error *= gain
        grid = b.grid if axis is axes[-1] else grid_between(b, x.largest * gain)
        order = [*(n for n in range(len(dims(x.value))) if n != axis.number), axis.number]
        result = dense(b, x.on(b.transpose(x.value, order)), weights_for(b, matrix), grid=grid)
        x = grid.holding(b.transpose(result, np.argsort(order).tolist()))
    return x.value
