"""Elementwise operators of two operands, which broadcast."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects.tosa.base import (
    Elementwise,
    check_bool,
    maximum_for,
    minimum_for,
    nan_mode_field,
)
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, NonZero, Range, base_domain
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import broadcast, check_integer, common_element
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import (
    as_signed,
    as_unsigned,
    divide_towards_zero,
    exactly,
    fitting,
    ordered,
    within,
)
from tosa_lite.numerics.elements import BOOL, I8, I32, widened

_TABLE_ENTRIES = {8: 256, 16: 513}  # by the bits of the input


class Broadcasting(Elementwise):
    ARITY = 2
    input1 = Operand()
    input2 = Operand()
    output = Result()


class Binary(Broadcasting):
    def infer(self, a: Tensor, b: Tensor) -> Tensor:
        return a if a == b else Tensor(broadcast(a, b), common_element(a, b))


class IntegerBinary(Binary):
    EFFECT = Effect.EXACT

    def infer(self, a: Tensor, b: Tensor) -> Tensor:
        if a.element.kind != "bool":
            check_integer("the operands", a)
        return super().infer(a, b)


class LogicalBinary(Binary):
    EFFECT = Effect.EXACT

    def infer(self, a: Tensor, b: Tensor) -> Tensor:
        check_bool("the operands", a)
        return super().infer(a, b)


class Shift(IntegerBinary):
    def domain(self, index: int, shapes: Sequence[Shape]) -> Range | None:
        return Range(0, self.result_type.element.bits - 1) if index == 1 else None


def _distance(shift: Array) -> Array:
    bits = shift.itemsize * 8
    require(within(shift, 0, bits - 1), f"has a shift outside [0, {bits - 1}]")
    return shift


class Add(Binary):
    """a + b."""

    name = "tosa.add"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return exactly(np.add, self.result_type.element, a, b)


class ArithmeticRightShift(Shift):
    """a >> b with the sign kept; `round` adds the last bit shifted out."""

    name = "tosa.arithmetic_right_shift"
    round = Flag()

    def evaluate(self, a: Array, b: Array) -> Array:
        a, b = as_signed(a), as_signed(_distance(b))
        carry = (a >> np.maximum(b - 1, 0)) & 1 & (b > 0) if self.round else 0
        return (a >> b) + carry


class BitwiseAnd(IntegerBinary):
    """a & b."""

    name = "tosa.bitwise_and"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a & b


class BitwiseOr(IntegerBinary):
    """a | b."""

    name = "tosa.bitwise_or"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a | b


class BitwiseXor(IntegerBinary):
    """a ^ b."""

    name = "tosa.bitwise_xor"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a ^ b


class IntDiv(IntegerBinary):
    """Integer division, rounded towards zero."""

    name = "tosa.intdiv"
    DOMAINS = (None, NonZero())

    def evaluate(self, a: Array, b: Array) -> Array:
        require(b.all(), "divides by zero")
        if a.dtype.kind == "u":
            return a // b.astype(a.dtype)
        element = self.result_type.element
        require(not ((a == element.lowest) & (b == -1)).any(), f"overflows {element.storage}")
        return divide_towards_zero(a, b)


class LogicalAnd(LogicalBinary):
    """a and b."""

    name = "tosa.logical_and"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a & b


class LogicalLeftShift(Shift):
    """a << b."""

    name = "tosa.logical_left_shift"

    def evaluate(self, a: Array, b: Array) -> Array:
        return as_unsigned(a) << as_unsigned(_distance(b))


class LogicalRightShift(Shift):
    """a >> b, filled with zeros."""

    name = "tosa.logical_right_shift"

    def evaluate(self, a: Array, b: Array) -> Array:
        return as_unsigned(a) >> as_unsigned(_distance(b))


class LogicalOr(LogicalBinary):
    """a or b."""

    name = "tosa.logical_or"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a | b


class LogicalXor(LogicalBinary):
    """a or b, but not both."""

    name = "tosa.logical_xor"
    IS_COMMUTATIVE = True

    def evaluate(self, a: Array, b: Array) -> Array:
        return a ^ b


class Maximum(Binary):
    """The larger of a and b."""

    name = "tosa.maximum"
    IS_COMMUTATIVE = True
    EFFECT = Effect.SELECTS
    nan_mode = nan_mode_field()

    def evaluate(self, a: Array, b: Array) -> Array:
        return maximum_for(self.nan_mode)(ordered(a), ordered(b))


class Minimum(Binary):
    """The smaller of a and b."""

    name = "tosa.minimum"
    IS_COMMUTATIVE = True
    EFFECT = Effect.SELECTS
    nan_mode = nan_mode_field()

    def evaluate(self, a: Array, b: Array) -> Array:
        return minimum_for(self.nan_mode)(ordered(a), ordered(b))


class Mul(Broadcasting):
    """a * b. Integers wrap, or with a shift are divided by 2**shift and rounded."""

    name = "tosa.mul"
    IS_COMMUTATIVE = True
    shift = ScalarOperand()

    def infer(self, a: Tensor, b: Tensor, shift: Tensor) -> Tensor:
        element = common_element(a, b)
        if not shift.element.stores_like(I8):
            raise Invalid(f"operand 'shift' must be i8, not {shift.element}")
        if element.is_integer or element is BOOL:
            result = self.result_element(I32 if element.bits < 32 else element)
            if result.is_float or result.bits < element.bits:
                raise Invalid(f"cannot give {result} from {element}")
            element = result
        return Tensor(broadcast(a, b), element)

    def evaluate(self, a: Array, b: Array, shift: Array) -> Array:
        product, distance = widened(a) * widened(b), int(shift[0])
        if not distance:
            return product
        require(a.dtype == np.int32 and 0 < distance < 64, f"cannot shift {a.dtype} by {distance}")
        return fitting(((product >> (distance - 1)) + 1) >> 1, I32)


class Pow(Binary):
    """a to the power of b. Where TOSA leaves it open, as for a negative a, IEEE 754 decides."""

    name = "tosa.pow"

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        return None if index else base_domain(splat_of(self.input2))

    def evaluate(self, a: Array, b: Array) -> Array:
        return np.power(a.astype(np.float64), b.astype(np.float64))


class Sub(Binary):
    """a - b."""

    name = "tosa.sub"

    def evaluate(self, a: Array, b: Array) -> Array:
        return exactly(np.subtract, self.result_type.element, a, b)


class Table(Elementwise):
    """Looks i8 up in 256 entries, or interpolates i16 between 513 to a 16.7 fixed-point i32."""

    name = "tosa.table"
    EFFECT = Effect.EXACT
    input1 = Operand()
    table = Operand(rank=1)
    output = Result()

    def infer(self, x: Tensor, table: Tensor) -> Tensor:
        check_integer("the input", x)
        entries = _TABLE_ENTRIES.get(x.element.bits)
        if entries is not None and table.dims[0] not in (entries, DYNAMIC):
            raise Invalid(f"needs a table of {entries} entries for {x.element}, not {table}")
        return Tensor(x.shape, self.result_element(I32 if x.element.bits == 16 else table.element))

    def evaluate(self, x: Array, table: Array) -> Array:
        require(x.itemsize <= 2, f"has no meaning for {x.dtype}")
        entries = _TABLE_ENTRIES[x.itemsize * 8]
        require(len(table) == entries, f"needs a table of {entries} entries, not {len(table)}")
        values = widened(as_signed(x))
        if x.itemsize == 1:
            return table[values + 128]
        table, entry = widened(table), (values + 32768) >> 7
        slope = table[entry + 1] - table[entry]
        require(within(slope, -32768, 32767), "has neighbouring entries that differ beyond i16")
        return (table[entry] << 7) + slope * (values & 127)
