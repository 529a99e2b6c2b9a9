"""Matrix products and Fourier transforms."""

from __future__ import annotations

from typing import ClassVar

from tosa_lite.dialects.tosa.base import TosaOp, centred, check_zero_point
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import broadcast, common_element, common_shape, common_size
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.numerics import Array, fourier
from tosa_lite.numerics.arithmetic import exact_matmul, fitting
from tosa_lite.numerics.elements import I32, I48


class MatrixProduct(TosaOp):
    """The axes before the last two are a batch, and broadcast as in NumPy."""

    INNER_AXIS_OF_B: ClassVar[int]
    a = Operand()
    b = Operand()
    a_zp = ScalarOperand()
    b_zp = ScalarOperand()
    output = Result()

    @property
    def is_plain(self) -> bool:
        """Whether it has TOSA 1.0's form: rank 3, and no broadcasting."""
        shapes = [s for s in (type_of(self.a).shape, type_of(self.b).shape) if s is not None]
        return all(len(s) == 3 for s in shapes) and len({s[0] for s in shapes} - {DYNAMIC}) < 2

    def infer(self, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Tensor:
        check_zero_point("a_zp", a_zp, a)
        check_zero_point("b_zp", b_zp, b)
        integers = a.element.is_integer
        accumulator = I32 if a.element.bits <= 8 else I48
        element = self.result_element(accumulator if integers else a.element)
        if not integers == b.element.is_integer == element.is_integer:
            raise Invalid(f"cannot give {element} from {a.element} and {b.element}")
        for name, matrix in (("a", a), ("b", b)):
            if matrix.shape is not None and len(matrix.shape) < 2:
                raise Invalid(f"operand '{name}' must have at least rank 2, not be {matrix}")
        if a.shape is None or b.shape is None:
            return Tensor(None, element)
        common_size("inner size", a.shape[-1], b.shape[self.INNER_AXIS_OF_B])
        batch = a.shape[:-2]
        if batch != b.shape[:-2]:
            rank = max(a.rank, b.rank)
            batches = [t._replace(shape=(1,) * (rank - t.rank) + t.dims[:-2]) for t in (a, b)]
            try:
                batch = broadcast(*batches) or ()
            except Invalid:
                raise Invalid(f"the batch axes of {a} and {b} do not broadcast") from None
        columns = b.shape[-1] if self.INNER_AXIS_OF_B == -2 else b.shape[-2]
        return Tensor((*batch, a.shape[-2], columns), element)

    def evaluate(self, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
        right = centred(b, b_zp).swapaxes(self.INNER_AXIS_OF_B, -2)
        return fitting(exact_matmul(centred(a, a_zp), right), self.result_type.element)


class MatMul(MatrixProduct):
    """[N, H, C] times [N, C, W]."""

    name = "tosa.matmul"
    INNER_AXIS_OF_B = -2


class MatMulT(MatrixProduct):
    """[N, H, C] times the transpose of [N, W, C]."""

    name = "tosa.matmul_t"
    INNER_AXIS_OF_B = -1


def _check_powers_of_two(shape: Shape) -> None:
    for size in shape[1:]:
        if size != DYNAMIC and size.bit_count() != 1:
            raise Invalid(f"requires height and width to be powers of two, but has {size}")


class Fft2d(TosaOp):
    """The complex Fourier transform of [N, H, W]. The inverse is not scaled."""

    name = "tosa.fft2d"
    input_real = Operand(rank=3)
    input_imag = Operand(rank=3)
    inverse = Flag()
    local_bound = Flag(False, stated_by_flatbuffers=True)
    output_real = Result()
    output_imag = Result()

    def infer(self, real: Tensor, imaginary: Tensor) -> list[Tensor]:
        result = Tensor(common_shape(real, imaginary), common_element(real, imaginary))
        _check_powers_of_two(result.dims)
        return [result, result]

    def evaluate(self, real: Array, imaginary: Array) -> list[Array]:
        return fourier.transform(real, imaginary, inverse=self.inverse)


class Rfft2d(TosaOp):
    """The Fourier transform of real [N, H, W], as [N, H, W / 2 + 1]."""

    name = "tosa.rfft2d"
    input_real = Operand(rank=3)
    local_bound = Flag(False, stated_by_flatbuffers=True)
    output_real = Result()
    output_imag = Result()

    def infer(self, x: Tensor) -> list[Tensor]:
        _check_powers_of_two(x.dims)
        batch, height, width = x.dims
        return [Tensor((batch, height, DYNAMIC if width < 0 else width // 2 + 1), x.element)] * 2

    def evaluate(self, x: Array) -> list[Array]:
        return fourier.transform(x, None)
