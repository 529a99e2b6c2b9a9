"""What QNN's ops share. An op states its shape and its meaning on real numbers; the base class
checks element types, and dequantizes and quantizes around the meaning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import REQUIRED, Field, Ints, number_attribute
from tosa_lite.ir.op import Op
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, F32, I32, I64, Element, widened
from tosa_lite.numerics.quantization import dequantize, quantize

if TYPE_CHECKING:
    from tosa_lite.ir.assembly import OpReader

Fields = dict[str, Any]


class Choice(Field[str]):
    """One of QNN's enums. It is stored as QNN's number, and may be written by name too."""

    def __init__(self, cases: Mapping[str, int], default: str = REQUIRED) -> None:
        super().__init__(default)
        self.cases = cases
        self._names = {number: case for case, number in cases.items()}
        self.expected = "one of " + ", ".join(f"{n} ({case})" for case, n in cases.items())

    def accepts(self, attribute: Attribute) -> bool:
        return type(attribute) is IntegerAttr and attribute.value.data in self._names

    def is_default(self, attribute: Attribute) -> bool:
        return self.accepts(attribute) and super().is_default(attribute)

    def decode(self, attribute: Any) -> str:
        return self._names[attribute.value.data]

    def encode(self, value: str) -> Attribute:
        return number_attribute(self.cases[value], I32)

    def read(self, reader: OpReader) -> Attribute:
        start = reader.position()
        case = reader.identifier()
        if case is None:
            return reader.attribute()
        if case not in self.cases:
            reader.fail(f"attribute '{self.name}' must be {self.expected}, not '{case}'", start)
        return self.encode(case)


class Rows(Ints):
    """A parameter that QNN holds as a matrix of `width` columns, written here row after row."""

    def __init__(self, width: int, length: int | None = None, default: Shape = REQUIRED) -> None:
        super().__init__(length, default)
        self.width = width


def rows_of(values: Sequence[int], width: int) -> list[Shape]:
    return [tuple(values[n : n + width]) for n in range(0, len(values), width)]


def real_values(stored: Array, element: Element) -> Array:
    """What the elements stand for, in the type that arithmetic on them uses."""
    if element.quantization is None:
        return widened(stored) if element.is_float else stored
    return dequantize(stored, element)


def stored_values(real: Array, element: Element) -> Array:
    """The nearest elements. A quantized NaN stands for 0."""
    if element.quantization is not None:
        return quantize(np.where(np.isnan(real), 0, real), element)
    with np.errstate(all="ignore"):
        return np.asarray(real).astype(element.dtype)


class Takes(Enum):
    """The elements that an op's data may have."""

    ANYTHING = "anything"
    NUMBERS = "numbers"
    REALS = "real numbers"  # floats, and quantized integers
    BOOLEANS = "booleans"

    def admits(self, element: Element) -> bool:
        if self is Takes.REALS:
            return element.is_float or element.quantization is not None
        return self is Takes.ANYTHING or (element == BOOL) == (self is Takes.BOOLEANS)


class QnnOp(Op):
    """An operator of the package `qti.aisw`. Shapes are static, and images are NHWC."""

    INDEX_OPERAND: ClassVar[int | None] = None  # holds indices or a condition, and no data
    TAKES: ClassVar[Takes] = Takes.ANYTHING
    SELECTS: ClassVar[bool] = False  # it only moves or compares elements, so it commutes with scale

    def shape(self, *args: Any) -> Shape:
        """The result's shape, from a `Tensor` for each operand. Raises `Invalid`."""
        return args[0].dims

    def compute(self, *args: Any) -> Any:
        """The meaning, on real values."""
        raise NotImplementedError

    def fields_before(self, perm: Shape) -> Fields | None:
        """The fields to change so that op(transpose(x, perm)) = transpose(op'(x), perm), if any."""
        return None

    @property
    def effect(self) -> Effect:
        values = (*self.operands, *self.results)
        scales = {type_of(value).element.quantization for value in values} - {None}
        if not self.SELECTS:
            return self.EFFECT
        return Effect.SELECTS if len(scales) <= 1 else Effect.ROUNDS

    @property
    def qnn_name(self) -> str:
        return self.name.removeprefix("qnn.")

    @property
    def fields(self) -> Fields:
        return {name: getattr(self, name) for name in self.FIELDS}

    def data(self, operands: Sequence[Any]) -> list[Any]:
        """Those of `operands`, or of their types, that hold data."""
        return [value for n, value in enumerate(operands) if n != self.INDEX_OPERAND]

    def element(self, *operands: Tensor) -> Element:
        """The result's element type: the data's own, but with any scale and offset."""
        first, *others = (tensor.element for tensor in self.data(operands))
        for other in others:
            if other != first and None in (other.quantization, first.quantization):
                raise Invalid(f"requires the same element type, but has {first} and {other}")
        if not self.TAKES.admits(first):
            raise Invalid(f"takes {self.TAKES.value}, not {first}")
        declared = self.result_element(first)
        return declared if first.quantization and declared.quantization else first

    def infer(self, *operands: Tensor) -> Tensor | Sequence[Tensor]:
        return Tensor(self.shape(*operands), self.element(*operands))

    def inferred_types(self) -> Sequence[Tensor]:
        if not self.operands:
            raise Invalid("needs an operand")
        for value in self.operands:
            _check_type(type_of(value))
        return super().inferred_types()

    def check(self) -> None:
        if not self.results:
            raise Invalid("needs a result")
        super().check()
        for result, inferred in zip(self.results, self.inferred_types()):
            declared = type_of(result)
            _check_type(declared)
            if declared.element != inferred.element:
                raise Invalid(f"result type {declared} does not match the inferred type {inferred}")

    def evaluate(self, *arrays: Array) -> Array | list[Array]:
        reals = [real_values(a, type_of(v).element) for a, v in zip(arrays, self.operands)]
        with np.errstate(all="ignore"):
            computed = self.compute(*reals)
        if isinstance(computed, list):
            return [stored_values(a, type_of(v).element) for a, v in zip(computed, self.results)]
        tensor = self.result_type
        return stored_values(np.asarray(computed).reshape(tensor.dims), tensor.element)

    def declared_shape(self) -> Shape:
        """For the ops that QNN gives no parameter but their output's shape."""
        _check_type(Tensor(self.result_type.shape, F32))
        return self.result_type.dims


class OnInput(QnnOp):
    """The usual op: its first operand is `input`, and it has one result."""

    input = Operand()
    output = Result()


class OnImage(OnInput):
    input = Operand(rank=4)


def _check_type(tensor: Tensor) -> None:
    if not tensor.is_tensor or tensor.element.kind == "opaque":
        raise Invalid(f"takes tensors of numbers and booleans, not {tensor}")
    if not tensor.is_static:
        raise Invalid("needs static shapes")
    if not tensor.size:
        raise Invalid(f"cannot take the empty {tensor}")
    quantization = tensor.element.quantization
    if quantization is not None and quantization.axis is not None:
        axis = quantization.axis
        if axis >= tensor.rank or tensor.dims[axis] != len(quantization.scales):
            raise Invalid(f"needs a scale for each index along axis {axis} of {tensor}")


def check_indices(indices: Tensor) -> None:
    if indices.element not in (I32, I64):
        raise Invalid(f"indices must be i32 or i64, not {indices.element}")


def check_axes(axes: Shape, tensor: Tensor) -> None:
    if not axes or len(set(axes)) != len(axes) or not all(0 <= a < tensor.rank for a in axes):
        raise Invalid(f"axes {list(axes)} must be distinct axes of {tensor}")


def check_shape(what: str, tensor: Tensor, shape: Shape) -> None:
    if tensor.shape != shape:
        raise Invalid(f"{what} must have the shape {list(shape)}, not be {tensor}")


def inverse(perm: Sequence[int]) -> Shape:
    return tuple(sorted(range(len(perm)), key=perm.__getitem__))


def rows_before(values: Sequence[int], width: int, perm: Shape) -> Shape:
    """A parameter with `width` values for each axis, for the operand of a transposition."""
    rows = rows_of(values, width)
    return tuple(value for axis in inverse(perm) for value in rows[axis])
