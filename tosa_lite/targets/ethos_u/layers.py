"""A convolution and the `rescale` after it are one op to Vela, so they are rewritten together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import defining_op, splat_of
from tosa_lite.lowering.operands import Value, array, dims, element
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide, fields_of, slides
from tosa_lite.rewriting import Builder, Decline


class Layer(NamedTuple):
    conv: tosa.Convolution
    rescale: tosa.Rescale | None

    @staticmethod
    def ending_in(op: Operation) -> Layer:
        if isinstance(op, tosa.Convolution):
            return Layer(op, None)
        conv = defining_op(op.operands[0])
        if not (isinstance(op, tosa.Rescale) and isinstance(conv, tosa.Convolution)):
            raise Decline("it follows no convolution")
        return Layer(conv, op)

    @property
    def is_depthwise(self) -> bool:
        return isinstance(self.conv, tosa.DepthwiseConv2d)

    @property
    def window(self) -> list[Slide]:
        if isinstance(self.conv, tosa.TransposeConv2d):
            return slides(dims(self.conv.weight)[1:3], self.conv.stride, self.conv.out_pad)
        assert isinstance(self.conv, tosa.SlidingConvolution)
        return self.conv.window(dims(self.conv.weight))

    @property
    def weights(self) -> Array:
        """[OC, *kernel, IC / groups]"""
        values = array(self.conv.weight, "weight")
        if self.is_depthwise:
            return values.transpose(2, 3, 0, 1).reshape(-1, *values.shape[:2], 1)
        return values

    @property
    def input_zero(self) -> int:
        return int(splat_of(self.conv.input_zp) or 0)

    @property
    def weight_zero(self) -> int:
        return int(splat_of(self.conv.weight_zp) or 0)

    def rebuilt(
        self,
        b: Builder,
        x: Value,
        weights: Array,
        window: Sequence[Slide],
        channels: Array | None = None,
    ) -> Value:
        """In two dimensions. `channels` names the old one behind each; by default they repeat."""
        conv, rescale = self
        sources = np.arange(len(weights)) % dims(conv.output)[-1] if channels is None else channels

        def by_channel(vector: Value) -> Value:
            if dims(vector) == (1,) or np.array_equal(sources, np.arange(dims(vector)[0])):
                return vector
            return b.const(array(vector, "bias")[sources], element(vector))

        cls: type[tosa.Convolution] = tosa.Conv2d
        if self.is_depthwise and weights.shape[-1] == 1:
            cls = tosa.DepthwiseConv2d
            weights = weights.reshape(dims(x)[-1], -1, *weights.shape[1:3]).transpose(2, 3, 0, 1)
        weight, zeros = b.const(weights, element(conv.weight)), (conv.input_zp, conv.weight_zp)
        fields = fields_of(window) | {"acc_type": conv.acc_type}
        sums = b.op(cls, x, weight, by_channel(conv.bias), *zeros, **fields)
        b.ops[-1].location = conv.location
        if rescale is None:
            return sums
        scales = by_channel(rescale.multiplier), by_channel(rescale.shift)
        return b.clone(rescale, [sums, *scales, rescale.input_zp, rescale.output_zp])


def fused_rescale(conv: Operation) -> tosa.Rescale | None:
    user = conv.results[0].get_user_of_unique_use()
    return user if isinstance(user, tosa.Rescale) and user.input is conv.results[0] else None
