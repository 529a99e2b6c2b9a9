"""When a row of the table applies to an op."""

from __future__ import annotations

from math import prod

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics.elements import BOOL, I8, I48
from tosa_lite.numerics.windows import Slide
from tosa_lite.targets.ethos_u import remedies, transposes
from tosa_lite.targets.ethos_u.convolutions import MAX_DILATION, MAX_STRIDE, narrow_stride
from tosa_lite.targets.ethos_u.layers import Layer, fused_rescale
from tosa_lite.targets.ethos_u.remedies import Pool

_MAX_AXIS = 1 << 16
_MAX_ARGMAX_CHANNELS = 127
_FEW_WINDOWS = 16  # which Vela may as well run one by one
_MAX_EXTRA_WORK = 4  # how many times as many windows a narrower stride may compute
_FEW_CHANNELS = 64  # up to which a dense convolution beats a depthwise one with a multiplier


def always(op: Operation) -> bool:
    return True


def has_floats(op: Operation) -> bool:
    return any(element(x).is_float for x in (*operands_of(op), *op.results))


def has_booleans(op: Operation) -> bool:
    return any(element(x) is BOOL for x in (*operands_of(op), *op.results))


def has_run_time_weights(op: tosa.Convolution) -> bool:
    return not (constant_of(op.weight) and constant_of(op.bias))


def keeps_48_bits(op: Operation) -> bool:
    return element(op.results[0]) is I48 and fused_rescale(op) is None


def has_wide_stride(op: tosa.Conv2d | tosa.DepthwiseConv2d | Pool) -> bool:
    return max(op.stride) > MAX_STRIDE


def has_many_wide_strides(op: tosa.Conv2d | tosa.DepthwiseConv2d | Pool) -> bool:
    """And a remedy that pays: where windows overlap, a narrower stride computes more of them."""
    if not has_wide_stride(op) or prod(op.result_type.dims[:3]) <= _FEW_WINDOWS:
        return False
    if isinstance(op, tosa.Conv2d) or (isinstance(op, Pool) and remedies.tiles_its_input(op)):
        return True
    steps = (narrow_stride(Slide(1, n), size)[1] for n, size in zip(op.stride, dims(op.output)[1:]))
    return prod(steps) <= _MAX_EXTRA_WORK


def cannot_be_unrolled(op: tosa.Conv2d | tosa.DepthwiseConv2d | Pool) -> bool:
    is_dilated = isinstance(op, tosa.Conv2d) and max(op.dilation) > 1
    is_plain = not (any(op.pad) or is_dilated or isinstance(op, tosa.DepthwiseConv2d))
    return has_wide_stride(op) and not is_plain


def has_wide_dilation(op: tosa.Conv2d | tosa.DepthwiseConv2d) -> bool:
    return any(s.dilation > MAX_DILATION and s.kernel > 1 for s in Layer(op, None).window)


def lacks_native_strides(op: tosa.TransposeConv2d) -> bool:
    return op.stride not in ((1, 1), (2, 2))


def multiplies_channels(op: tosa.DepthwiseConv2d) -> bool:
    _, _, channels, multiplier = dims(op.weight)
    return multiplier > 1 and 1 < channels <= _FEW_CHANNELS


def is_no_plain_upscale(op: tosa.Resize) -> bool:
    plain = [*map(remedies.half_pixel, remedies.UPSCALES)]
    return dims(op.input)[0] > 1 or any(own not in plain for own in remedies.samplings_of(op))


def is_no_plain_argmax(op: tosa.ArgMax) -> bool:
    shape = dims(op.input)
    is_image = len(shape) <= 4 and prod(shape[:-3]) == 1 and prod(shape[:-1]) <= _MAX_AXIS
    is_small = shape[op.axis] <= _MAX_ARGMAX_CHANNELS and element(op.input) is I8
    return not (is_image and is_small and op.axis == len(shape) - 1)


def reorders_channels_slowly(op: tosa.Transpose) -> bool:
    """Vela takes one of five axes apart into many, and a convolution before it can do the work."""
    if not transposes.reorders_channels(op):
        return False
    return len(transposes.movement_of(op).shape) > 4 or transposes.layer_behind(op) is not None


def is_too_large_to_transpose(op: tosa.Transpose) -> bool:
    sizes = sorted(size for size in dims(op.input1) if size > 1)
    return prod(sizes[2:] or sizes[-1:]) > _MAX_AXIS
