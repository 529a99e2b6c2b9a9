"""What a convolution and its transpose share."""

from __future__ import annotations

from tosa_lite.dialects.onnx.windows import WindowAttributes
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Int, Ints
from tosa_lite.ir.operands import Operand, Operands, Result
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering.operands import Value, dims, need, rank
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.numerics.windows import Slide, slides
from tosa_lite.operators.base import StaticOp, check_optional, same_element, sum_element
from tosa_lite.operators.convolution.layers import Filter


class Filtering(StaticOp):
    """Slides weights over an image. `pad` is (begin, end) for each spatial axis in turn."""

    input = Operand()
    weight = Operand()
    stride = Ints()
    dilation = Ints()
    pad = Ints()
    groups = Int(1)
    output = Result()

    @property
    def window(self) -> list[Slide]:
        return slides(type_of(self.weight).dims[1:-1], self.stride, self.pad, self.dilation)

    def check_filter(self, x: Tensor, weight: Tensor) -> None:
        axes, groups = x.rank - 2, self.groups
        if not 1 <= axes <= 3 or weight.rank != x.rank:
            raise Invalid(f"needs 1 to 3 spatial axes in both {x} and {weight}")
        if (len(self.stride), len(self.dilation), len(self.pad)) != (axes, axes, 2 * axes):
            raise Invalid(f"needs a stride, a dilation and two pads for each of {axes} axes")
        check_at_least("stride, dilation and groups", (*self.stride, *self.dilation, groups), 1)
        outputs = weight.dims[0]
        if weight.dims[-1] * groups != x.dims[-1] or outputs % groups:
            raise Invalid(f"has weights {weight}, which do not fit {x} in {groups} groups")


class Convolution(Filtering):
    """A pad may be negative."""

    bias = Operands(Operand(rank=1))
    zero_points = Ints(2, (0, 0))

    def output_size(self, slide: Slide, size: int) -> int:
        raise NotImplementedError

    def sums(self, x: Array, weight: Array) -> Array:
        """The meaning for one group."""
        raise NotImplementedError

    def infer(self, x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
        self.check_filter(x, weight)
        outputs = weight.dims[0]
        sizes = tuple(map(self.output_size, self.window, x.dims[1:-1]))
        if min(sizes) < 1:
            raise Invalid(f"leaves no output of {x}")
        element = sum_element(same_element(x, weight), self.zero_points)
        check_optional("bias", bias)
        if bias and (bias[0].shape, bias[0].element) != ((outputs,), element):
            raise Invalid(f"needs a bias of {outputs} values of {element}, not {bias[0]}")
        return Tensor((x.dims[0], *sizes, outputs), element)

    def evaluate(self, x: Array, weight: Array, *bias: Array) -> Array:
        x, weight = (widened(z) - zero for z, zero in zip((x, weight), self.zero_points))
        pairs = zip(np.split(x, self.groups, -1), np.split(weight, self.groups))
        sums = np.concatenate([self.sums(*pair) for pair in pairs], -1)
        return sums + widened(bias[0]) if bias else sums

    def filter(self, b: TensorBuilder) -> Filter:
        *_, outputs = self.result_type.dims
        (bias,) = self.bias or [b.splat(0, self.result_type.element, (outputs,))]
        return Filter(self.weight, bias, self.groups, self.zero_points)


def kernel_of(x: Value, weight: Value, attributes: WindowAttributes) -> Shape:
    """Of a node, whose weights are channels first."""
    kernel = dims(weight)[2:]
    need(3 <= rank(x) <= 5, f"it needs 1 to 3 spatial axes, but the input has rank {rank(x)}")
    need(rank(weight) == rank(x), "the weights must have the input's rank")
    stated = tuple(attributes.get("kernel_shape") or kernel)
    need(stated == kernel, "'kernel_shape' is not that of the weights")
    return kernel
