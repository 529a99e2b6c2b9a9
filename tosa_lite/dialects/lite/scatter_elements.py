"""ScatterElements, with ONNX's five reductions."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects.lite.base import LiteOp
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Range
from tosa_lite.ir.fields import Enum, EnumAttr, Int
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import common_shape
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import I32, I64


class Reduction(EnumAttr):
    name = "tosa_lite.reduction"
    CASES = ("NONE", "ADD", "MUL", "MAX", "MIN")


class ScatterElements(LiteOp):
    """data[..., indices[p], ...] is combined with updates[p], for each position p in order."""

    name = "tosa_lite.scatter_elements"
    data = Operand()
    indices = Operand()
    updates = Operand()
    axis = Int(0)
    reduction = Enum(Reduction, "NONE")
    output = Result()

    def infer(self, data: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        element, reduction = data.element, self.reduction
        if indices.element not in (I32, I64):
            raise Invalid(f"indices must be i32 or i64, not {indices.element}")
        if updates.element != element:
            raise Invalid(f"needs updates of {element} like its data, not {updates.element}")
        is_number = element.is_float or element.is_integer
        if (reduction != "NONE" and not is_number) or (
            reduction in ("ADD", "MUL") and element.quantization is not None
        ):
            raise Invalid(f"cannot reduce {element} with {reduction}")
        written = common_shape(indices, updates)
        if data.shape is not None:
            if not -data.rank <= self.axis < data.rank:
                raise Invalid(f"axis {self.axis} is out of range for {data}")
            if written is not None:
                self._check_corner(data.shape, written)
            self._check_constant_indices(data.shape[self.axis])
        return Tensor(data.shape, element)

    def _check_corner(self, shape: Shape, written: Shape) -> None:
        if len(written) != len(shape):
            raise Invalid(f"needs indices of its data's rank {len(shape)}, not {len(written)}")
        for axis, (size, count) in enumerate(zip(shape, written)):
            if DYNAMIC < size < count and axis != self.axis % len(shape):
                raise Invalid(f"has {count} indices along axis {axis}, where its data has {size}")

    def _check_constant_indices(self, size: int) -> None:
        constant = constant_of(self.indices)
        if constant is None or size == DYNAMIC:
            return
        values = np.array(constant.splat_value()) if constant.is_splat else constant.array()
        if not within(values, -size, size - 1):
            raise Invalid(_out_of_range(size))

    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        size = shapes[0][self.axis]
        return Range(-size, size - 1) if index == 1 else None

    def evaluate(self, data: Array, indices: Array, updates: Array) -> Array:
        size = data.shape[self.axis]
        require(within(indices, -size, size - 1), _out_of_range(size))
        places = list(np.indices(indices.shape, sparse=True))
        places[self.axis] = indices
        result = data.copy()
        if self.reduction == "NONE":  # NumPy does not promise which of several assignments stays
            last = np.full(data.shape, -1)
            np.maximum.at(last, tuple(places), np.arange(indices.size).reshape(indices.shape))
            result[last >= 0] = updates.reshape(-1)[last[last >= 0]]
        else:
            ufuncs = {"ADD": np.add, "MUL": np.multiply, "MAX": np.maximum, "MIN": np.minimum}
            with np.errstate(all="ignore"):
                ufuncs[self.reduction].at(result, tuple(places), updates)  # type: ignore[attr-defined,unused-ignore]
        return result


def _out_of_range(size: int) -> str:
    return f"has an index outside [{-size}, {size - 1}]"
