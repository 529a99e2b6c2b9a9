"""Arithmetic and comparisons on the integers that TOSA's own ops do not take, or may not wrap."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import tosa
from tosa_lite.ir.domains import Domain
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr
from tosa_lite.ir.op import Op
from tosa_lite.ir.shape_rules import check_integer
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering.carrier import is_narrow
from tosa_lite.lowering.operands import Value, element
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import divide_towards_zero
from tosa_lite.numerics.elements import BOOL, I32
from tosa_lite.operators.base import Pairwise
from tosa_lite.rewriting import Rewrite

_SIGN_BIT = -(1 << 31)
_TOSA_OPS: dict[str, type[Op]] = {
    "ADD": tosa.Add,
    "SUB": tosa.Sub,
    "MUL": tosa.Mul,
    "INTDIV": tosa.IntDiv,
    "MAXIMUM": tosa.Maximum,
    "MINIMUM": tosa.Minimum,
    "EQUAL": tosa.Equal,
    "GREATER": tosa.Greater,
    "GREATER_EQUAL": tosa.GreaterEqual,
}
_FUNCTIONS = {cls: function for function, cls in _TOSA_OPS.items()}


class IntegerFunction(EnumAttr):
    name = "tosa_lite.integer_function"
    CASES = tuple(_TOSA_OPS)


class IntegerBinary(Pairwise):
    """The TOSA op that `function` names, on integers of any width. A result too large wraps."""

    name = "tosa_lite.integer_binary"
    EFFECT = Effect.EXACT
    function = Enum(IntegerFunction)

    @property
    def tosa_op(self) -> type[Op]:
        return _TOSA_OPS[self.function]

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        domains = self.tosa_op.DOMAINS
        return domains[index] if index < len(domains) else None

    def infer(self, x: Tensor, y: Tensor) -> Tensor:
        check_integer("its operands", x)
        result = super().infer(x, y)
        compares = issubclass(self.tosa_op, tosa.Comparison)
        return result._replace(element=BOOL) if compares else result

    def evaluate(self, x: Array, y: Array) -> Array:
        if self.tosa_op is tosa.IntDiv:
            require(y.all(), "divides by zero")
            return divide_towards_zero(x, y)
        meanings = {
            "ADD": np.add,
            "SUB": np.subtract,
            "MUL": np.multiply,
            "MAXIMUM": np.maximum,
            "MINIMUM": np.minimum,
            "EQUAL": np.equal,
            "GREATER": np.greater,
            "GREATER_EQUAL": np.greater_equal,
        }
        return meanings[self.function](x, y)  # type: ignore[operator,unused-ignore]


def wrapping(b: TensorBuilder, cls: type[Op], x: Value, y: Value) -> Value:
    """A binary op as ONNX means it: TOSA's own where that will do, and else `IntegerBinary`."""
    kind = element(x)
    may_overflow = kind is I32 and cls in (tosa.Add, tosa.Sub)
    if cls in _FUNCTIONS and kind == element(y) and (may_overflow or is_narrow(kind)):
        return b.op(IntegerBinary, x, y, function=_FUNCTIONS[cls])
    return b.binary(cls, x, y)


@lowering()
def lower_integer_binary(op: IntegerBinary, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """f(x, y) = cast(f(cast(x), cast(y))) in i32; a sum in i32 sets its sign bit apart"""
    cls = op.tosa_op
    if element(x) is not I32 or cls not in (tosa.Add, tosa.Sub):
        return b.binary(cls, x, y)
    # TOSA forbids overflow. The sign bits are set so that there is none, and added back afterwards.
    x, y = b.aligned(x, y)
    first = b.binary(tosa.BitwiseOr, x, _SIGN_BIT)
    if cls is tosa.Sub:
        second = b.binary(tosa.BitwiseOr, y, _SIGN_BIT)
    else:
        second = b.binary(tosa.BitwiseAnd, y, ~_SIGN_BIT)
        y = b.op(tosa.BitwiseNot, y)
    sign = b.binary(tosa.BitwiseAnd, b.binary(tosa.BitwiseXor, x, y), _SIGN_BIT)
    return b.binary(tosa.BitwiseXor, b.binary(cls, first, second), sign)


@spelling
def spell_wrapping_sum(op: IntegerBinary, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    if element(x) is not I32 or op.tosa_op not in (tosa.Add, tosa.Sub):
        return None
    return b.node(op.function.title(), x, y)
