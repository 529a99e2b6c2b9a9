"""Matrix products and Fourier transforms."""

from __future__ import annotations

from tosa_lite.dialects.tosa.base import TosaOp, centred, check_zero_point
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.operands import Operand, Result, ScalarOperand
from tosa_lite.ir.shape_rules import common_element, common_shape, common_size
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import exact_matmul, fitting
from tosa_lite.numerics.elements import I32, I48, Element


class MatrixProduct(TosaOp):
    a = Operand(rank=3)
    b = Operand(rank=3)
    a_zp = ScalarOperand()
    b_zp = ScalarOperand()
    output = Result()

    def product_element(self, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Element:
        check_zero_point("a_zp", a_zp, a)
        check_zero_point("b_zp", b_zp, b)
        integers = a.element.is_integer
        element = self.result_element(
            (I32 if a.element.bits <= 8 else I48) if integers else a.element
        )
        if not integers == b.element.is_integer == element.is_integer:
            raise Invalid(f"cannot give {element} from {a.element} and {b.element}")
        return element

    def product(self, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
        return fitting(exact_matmul(centred(a, a_zp), centred(b, b_zp)), self.result_type.element)


class MatMul(MatrixProduct):
    """[N, H, C] times [N, C, W]."""

    name = "tosa.matmul"

    def infer(self, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Tensor:
        common_size("inner size", a.dims[2], b.dims[1])
        shape = common_size("batch size", a.dims[0], b.dims[0]), a.dims[1], b.dims[2]
        return Tensor(shape, self.product_element(a, b, a_zp, b_zp))

    def evaluate(self, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
        return self.product(a, b, a_zp, b_zp)


class MatMulT(MatrixProduct):
    """[N, H, C] times the transpose of [N or 1, W, C]."""

    name = "tosa.matmul_t"

    def infer(self, a: Tensor, b: Tensor, a_zp: Tensor, b_zp: Tensor) -> Tensor:
        common_size("inner size", a.dims[2], b.dims[2])
        batch = a.dims[0] if b.dims[0] == 1 else common_size("batch size", a.dims[0], b.dims[0])
        return Tensor((batch, a.dims[1], b.dims[1]), self.product_element(a, b, a_zp, b_zp))

    def evaluate(self, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
        return self.product(a, b.swapaxes(-1, -2), a_zp, b_zp)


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
        signal = real.astype(np.complex128)
        signal.imag = imaginary
        spectrum = np.fft.ifft2(signal, norm="forward") if self.inverse else np.fft.fft2(signal)
        return [spectrum.real, spectrum.imag]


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
        spectrum = np.fft.rfft2(x.astype(np.float64))
        return [spectrum.real, spectrum.imag]
