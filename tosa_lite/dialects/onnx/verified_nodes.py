"""The nodes whose results ONNX's own inference may get wrong, so we verify them ourselves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.ir import SSAValue

from tosa_lite.dialects.onnx.quantization import known_values
from tosa_lite.dialects.onnx.structure import PureNode
from tosa_lite.dialects.onnx.versions import NEWEST_OPSET
from tosa_lite.dialects.onnx.windows import WindowAttributes, auto_pad_of, per_axis, sliding_window
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, Range, Rois
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, shapes_agree, type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Undefined
from tosa_lite.numerics.bins import roi_corners
from tosa_lite.numerics.elements import F32, I32, I64
from tosa_lite.numerics.windows import Slide

SCATTER_REDUCTIONS = ("none", "add", "mul", "max", "min", "mean")
FIRST_OPSET_WITH_MEAN = 29


class VerifiedNode(PureNode):
    """A node whose result types we work out ourselves."""

    ARITY: ClassVar[int] = 1
    MAX_OUTPUTS: ClassVar[int] = 1
    ATTRIBUTES: ClassVar[tuple[str, ...]] = ()  # a node with any other is carried, never converted

    def result_types_for(self, *operands: Tensor) -> list[Tensor]:
        """The type of each output that the operator has, used or not. Raises `Invalid`."""
        raise NotImplementedError

    def check_constants(self, values: Sequence[SSAValue]) -> None:
        """Raises `Invalid` if a constant among the operands breaks the operator's precondition."""

    def check_opset(self, opset: int) -> None:
        """Raises `Invalid` if the node uses what came only after its model's opset."""

    def computed_types(self) -> list[Tensor]:
        operands = operands_of(self)
        if len(operands) != self.ARITY or None in self.inputs:
            raise Invalid("expects 1 input" if self.ARITY == 1 else f"expects {self.ARITY} inputs")
        if not 1 <= len(self.results) <= self.MAX_OUTPUTS or self.outputs[0] is None:
            raise Invalid(f"expects its first output, and at most {self.MAX_OUTPUTS}")
        return self.result_types_for(*map(type_of, operands))

    def check_node(self, attrs: dict[str, Any]) -> None:
        if self.opset > NEWEST_OPSET:  # its rules may have changed
            return
        for result, computed in zip(self.outputs, self.computed_types()):
            declared = computed if result is None else type_of(result)
            if not (declared.is_tensor and computed.is_tensor):
                continue
            has_the_shape = shapes_agree(declared.shape, computed.shape)
            if declared.element != computed.element or not has_the_shape:
                raise Invalid(f"result type {declared} does not match the inferred type {computed}")
        self.check_constants(operands_of(self))

    def _sizes(self, name: str, count: int) -> Shape:
        if not self.attrs.get(name):
            raise Invalid(f"attribute '{name}' must be {count} integers of at least 1")
        return per_axis(name, self.attrs[name], count, 1)

    def _choice(self, name: str, cases: Sequence[Any]) -> Any:
        value = self.attrs.get(name, cases[0])
        if value not in cases:
            raise Invalid(f"has {name} {value!r}, which is none of {', '.join(map(str, cases))}")
        return value


class Pool(VerifiedNode):
    ATTRIBUTES: ClassVar[tuple[str, ...]] = (*WindowAttributes.__annotations__, "ceil_mode")

    @property
    def auto_pad(self) -> str:
        return auto_pad_of(self.attrs)

    @property
    def ceil_mode(self) -> bool:
        return bool(self._choice("ceil_mode", (0, 1)))

    @property
    def axes(self) -> int:
        kernel = self.attrs.get("kernel_shape")
        if not kernel or type(kernel) is not tuple:
            raise Invalid("requires attribute 'kernel_shape', a list of integers")
        return len(kernel)

    @property
    def input_sizes(self) -> Shape:
        """Of the spatial axes."""
        shape = type_of(self.operands[0]).shape
        return (DYNAMIC,) * self.axes if shape is None else shape[2:]

    def window(self, sizes: Sequence[int]) -> list[Slide]:
        return sliding_window(self._sizes("kernel_shape", self.axes), sizes, self.attrs)

    def result_types_for(self, *operands: Tensor) -> list[Tensor]:
        (x,) = operands
        shape = (DYNAMIC,) * (self.axes + 2) if x.shape is None else x.shape
        if len(shape) != self.axes + 2:
            raise Invalid(f"has a kernel of {self.axes} axes, which does not suit {x}")
        sizes = map(self._output_size, self.window(shape[2:]), shape[2:])
        pooled = (*shape[:2], *sizes)
        return [Tensor(pooled, x.element) if x.is_tensor else x, Tensor(pooled, I64)]

    def _output_size(self, slide: Slide, size: int) -> int:
        if size == DYNAMIC:
            return DYNAMIC
        outputs = slide.outputs(size, self.ceil_mode)
        if outputs < 1:
            padded = size + slide.before + slide.after
            raise Invalid(f"has a kernel that spans {slide.span}, on a padded input of {padded}")
        return outputs


class MaxPool(Pool):
    """The maximum of each window, and optionally where it lies in the whole input."""

    name = "onnx.MaxPool"
    OP_TYPE = "MaxPool"
    MAX_OUTPUTS = 2
    ATTRIBUTES = (*Pool.ATTRIBUTES, "storage_order")

    @property
    def column_major(self) -> bool:
        return bool(self._choice("storage_order", (0, 1)))

    def result_types_for(self, *operands: Tensor) -> list[Tensor]:
        self._choice("storage_order", (0, 1))
        return super().result_types_for(*operands)


class MaxPoolSingleOut(MaxPool):
    """onnx-mlir's name for a MaxPool without Indices."""

    name = "onnx.MaxPoolSingleOut"
    MAX_OUTPUTS = 1


class AveragePool(Pool):
    """The mean of each window."""

    name = "onnx.AveragePool"
    OP_TYPE = "AveragePool"
    ATTRIBUTES = (*Pool.ATTRIBUTES, "count_include_pad")

    @property
    def count_include_pad(self) -> bool:
        return bool(self.attrs.get("count_include_pad"))


class MaxRoiPool(VerifiedNode):
    """`tosa_lite.max_roi_pool` with FLOAT32 edges, channels first."""

    name = "onnx.MaxRoiPool"
    OP_TYPE = "MaxRoiPool"
    ARITY = 2
    ATTRIBUTES = ("pooled_shape", "spatial_scale")
    LAST_OPSET_IN_RUNTIME: ClassVar[int] = 21  # after it, ONNX Runtime has no kernel

    @property
    def pooled_shape(self) -> Shape:
        return self._sizes("pooled_shape", 2)

    @property
    def spatial_scale(self) -> float:
        scale = self.attrs.get("spatial_scale", 1.0)
        if type(scale) is not float or not 0 < scale < float("inf"):
            raise Invalid(f"spatial_scale must be positive and finite, not {scale}")
        return scale

    def result_types_for(self, *operands: Tensor) -> list[Tensor]:
        x, rois = operands
        if not shapes_agree(x.shape, (DYNAMIC,) * 4):
            raise Invalid(f"input 'X' must have rank 4, not be {x}")
        if not shapes_agree(rois.shape, (DYNAMIC, 5)):
            raise Invalid(f"input 'rois' must have shape [R, 5], not be {rois}")
        count = DYNAMIC if rois.shape is None else rois.shape[0]
        channels = DYNAMIC if x.shape is None else x.shape[1]
        return [Tensor((count, channels, *self.pooled_shape), x.element) if x.is_tensor else x]

    def check_constants(self, values: Sequence[SSAValue]) -> None:
        scale, rois = self.spatial_scale, known_values(values[1])
        images = (type_of(values[0]).shape or (DYNAMIC,))[0]
        if rois is not None and rois.shape[1:] == (5,):
            rows = rois if any(rois.strides) else rois[:1]  # a splat may be huge
            try:
                roi_corners(rows.astype(F32.dtype), None if images == DYNAMIC else images, scale)
            except Undefined as error:
                raise Invalid(str(error)) from None

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        if index != 1 or len(shapes[0]) != 4:
            return None
        images, _, height, width = shapes[0]
        return Rois(images, height / self.spatial_scale, width / self.spatial_scale)


class ScatterElements(VerifiedNode):
    """`tosa_lite.scatter_elements`."""

    name = "onnx.ScatterElements"
    OP_TYPE = "ScatterElements"
    ARITY = 3
    ATTRIBUTES = ("axis", "reduction")

    @property
    def reduction(self) -> str:
        return self._choice("reduction", SCATTER_REDUCTIONS)

    def check_opset(self, opset: int) -> None:
        if self.reduction == "mean" and opset < FIRST_OPSET_WITH_MEAN:
            raise Invalid(f"has reduction 'mean', which needs opset {FIRST_OPSET_WITH_MEAN}")

    def axis(self, rank: int) -> int:
        axis = self.attrs.get("axis", 0)
        if type(axis) is not int or not -rank <= axis < rank:
            raise Invalid(f"has axis {axis}, on data of rank {rank}")
        return axis % rank

    def result_types_for(self, *operands: Tensor) -> list[Tensor]:
        data, indices, updates = operands
        self._choice("reduction", SCATTER_REDUCTIONS)
        if indices.is_tensor and indices.element not in (I32, I64):
            raise Invalid(f"input 'indices' must be i32 or i64, not {indices}")
        if data.is_tensor and updates.is_tensor and data.element != updates.element:
            raise Invalid(f"has updates of type {updates} for data of type {data}")
        if not shapes_agree(indices.shape, updates.shape):
            raise Invalid(f"has updates of type {updates} for indices of type {indices}")
        if data.shape is not None and indices.shape is not None:
            axis = self.axis(data.rank)
            sizes = enumerate(zip(data.shape, indices.shape))
            is_larger = any(
                n != axis and size != DYNAMIC and count > size for n, (size, count) in sizes
            )
            if data.rank != indices.rank or is_larger:
                raise Invalid(f"has indices of type {indices}, which do not fit into {data}")
        return [data]

    def check_constants(self, values: Sequence[SSAValue]) -> None:
        shape, indices = type_of(values[0]).shape, constant_of(values[1])
        size = DYNAMIC if shape is None else shape[self.axis(len(shape))]
        if indices is None or size == DYNAMIC or not indices.type.size:
            return
        entries = (
            indices.with_type(indices.type._replace(shape=())) if indices.is_splat else indices
        )
        for index in (entries.array().min(), entries.array().max()):
            if not -size <= index < size:
                raise Invalid(f"has the index {index}, which is outside [{-size}, {size - 1}]")

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        if index != 1:
            return None
        size = shapes[0][self.axis(len(shapes[0]))]
        return Range(-size, size - 1)


class Scatter(ScatterElements):
    """What ScatterElements was called before opset 11."""

    name = "onnx.Scatter"
    OP_TYPE = "Scatter"
