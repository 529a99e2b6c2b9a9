"""What the pools that slide a window over one to three spatial axes share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.windows import pads_to_same
from tosa_lite.ir.diagnostics import Invalid, about, report
from tosa_lite.ir.fields import Flag, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.lowering.operands import Value, dims, element
from tosa_lite.lowering.spelling import SpellingBuilder, window_attributes
from tosa_lite.numerics.elements import F32, I32
from tosa_lite.numerics.windows import Ranges, Slide, fields_of, slides
from tosa_lite.operators.base import LiteOp, check_poolable
from tosa_lite.rewriting import Decline


class WindowPool(LiteOp):
    """Tap j of output o lies at `o * stride - pad + j * dilation` on each spatial axis."""

    input = Operand()
    kernel = Ints()
    stride = Ints(default=())
    dilation = Ints(default=())
    pad = Ints(default=())
    ceil_mode = Flag(False)
    output = Result()

    @property
    def window(self) -> list[Slide]:
        ones = (1,) * len(self.kernel)
        pad = self.pad or (0, 0) * len(ones)
        return slides(self.kernel, self.stride or ones, pad, self.dilation or ones)

    def output_sizes(self, shape: Shape) -> Shape:
        """The result's spatial axes, for an input of this shape."""
        return tuple(map(self._outputs, self.window, shape[1:-1]))

    def _outputs(self, slide: Slide, size: int) -> int:
        if size == DYNAMIC:
            return DYNAMIC
        outputs = slide.outputs(size, self.ceil_mode)
        if outputs < 1:
            padded = size + slide.before + slide.after
            raise Invalid(f"has a window of {slide.span} on a padded input of {padded}")
        return outputs

    def ranges(self, shape: Shape) -> list[Ranges]:
        return list(map(Slide.inside, self.window, shape[1:-1], self.output_sizes(shape)))

    def pooled_type(self, x: Tensor) -> Tensor:
        axes = len(self.kernel)
        if not 1 <= axes <= 3:
            raise Invalid(f"pools one to three axes, but its kernel has {axes} values")
        for name, length, least in (
            ("kernel", axes, 1),
            ("stride", axes, 1),
            ("dilation", axes, 1),
            ("pad", 2 * axes, 0),
        ):
            values = getattr(self, name)
            if name in self.properties and len(values) != length:
                raise Invalid(f"needs {length} {name} values for its kernel, not {len(values)}")
            check_at_least(name, values, least)
            if max(values, default=0) > I32.highest:
                raise Invalid(f"{name} values must fit i32, but are {list(values)}")
        shape = (DYNAMIC,) * (axes + 2) if x.shape is None else x.shape
        if len(shape) != axes + 2:
            raise Invalid(f"needs an input of rank {axes + 2} for its kernel, not {x}")
        check_poolable(x)
        return Tensor((shape[0], *self.output_sizes(shape), shape[-1]), x.element)


def is_unusual(node: onnx.Pool) -> bool:
    """Whether NPUs lack such a pool."""
    if node.axes > 2 or any(node.outputs[1:]):
        return True
    sizes = node.input_sizes
    for slide, size in zip(node.window(sizes), sizes):
        may_overhang = node.ceil_mode and slide.stride > 1 and not pads_to_same(node.attrs)
        overhangs = may_overhang and (size == DYNAMIC or slide.travel(size) % slide.stride)
        if overhangs or not slide.is_plain:
            return True
    return False


def window_fields(node: onnx.Pool, x: Value) -> dict[str, Any]:
    """The fields of a `WindowPool` that means what the node does."""
    sizes, is_same = dims(x)[2:], pads_to_same(node.attrs)
    window = node.window(sizes)
    if is_same and DYNAMIC in sizes:
        raise Decline(f"auto_pad {node.auto_pad} needs static sizes")
    if is_same and any(slide.span != slide.kernel for slide in window):
        message = "pads for its dilated kernel, as ONNX specifies; ONNX Runtime pads less"
        report(about(node, message, "warning"))
    return pool_fields(window, node.ceil_mode, node.attrs)


def pool_fields(
    window: Sequence[Slide], ceil_mode: int, attributes: Mapping[str, Any]
) -> dict[str, Any]:
    """The same, for a window that has been worked out. SAME padding overrides `ceil_mode`."""
    return fields_of(window) | {
        "kernel": tuple(slide.kernel for slide in window),
        "ceil_mode": bool(ceil_mode) and not pads_to_same(attributes),
    }


def as_pool_node(
    op: WindowPool, b: SpellingBuilder, op_type: str, dilated_since: int, **attrs: Any
) -> Value | None:
    """None where ONNX Runtime has no kernel, or gives a window that sees only padding its way."""
    window = op.window
    sees_only_padding = any(
        max(slide.before, slide.after) >= (1 if slide.dilation > 1 else slide.kernel)
        for slide in window
    )
    if op.ceil_mode or sees_only_padding or len(op.results) > 1 or element(op.input) is not F32:
        return None
    if b.opset < dilated_since and any(slide.dilation > 1 for slide in window):
        return None
    return b.on_channels_first(op_type, op.input, **window_attributes(window), **attrs)
