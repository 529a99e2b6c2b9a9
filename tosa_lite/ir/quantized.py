"""`!quant.uniform`, for a whole tensor or along one axis."""

from __future__ import annotations

import re
import struct
from typing import TYPE_CHECKING

from xdsl.ir import Data, TypeAttribute

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.numerics.elements import BY_NAME, QUANTIZED_NAME, Element, Quantization

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

_SYNTAX = (
    r"(?P<storage>\w+)(?:<(?P<low>-?\d+):(?P<high>-?\d+)>)?:(?P<expressed>\w+)"
    r"(?:,(?P<whole>[^{},]+)|:(?P<axis>\d+),\{(?P<each>[^{}]+)\})"
)


def parse_quantization(body: str) -> Quantization:
    """Reads what stands between the angle brackets; raises ValueError."""
    match = re.fullmatch(_SYNTAX, "".join(body.split()))
    if match is None:
        raise ValueError("expected storage:expressed, then scale:zero_point or :axis, {...}")
    storage = BY_NAME.get(re.sub(r"^u(?=\d)", "ui", match["storage"]))
    expressed = BY_NAME.get(match["expressed"])
    if storage is None or expressed is None or not expressed.is_float:
        raise ValueError("expected a storage type and a floating-point expressed type")
    pairs = [pair.partition(":") for pair in (match["whole"] or match["each"]).split(",")]
    try:
        scales = tuple(_scale(scale) for scale, _, _ in pairs)
        zero_points = tuple(int(zero_point or 0) for _, _, zero_point in pairs)
    except (ValueError, OverflowError):
        raise ValueError("expected a float scale and an integer zero point") from None
    if not all(0 < scale < float("inf") for scale in scales):
        raise ValueError("a scale must be positive and finite")
    bounds = None if match["low"] is None else (int(match["low"]), int(match["high"]))
    if bounds is not None and not storage.lowest <= bounds[0] < bounds[1] <= storage.highest:
        raise ValueError(f"the bounds must rise, and fit {storage}")
    if bounds == (storage.lowest, storage.highest):
        bounds = None
    axis = None if match["axis"] is None else int(match["axis"])
    return Quantization(storage, expressed, scales, zero_points, axis, bounds)


def _scale(text: str) -> float:
    if text.startswith("0x"):
        return struct.unpack("<d", int(text, 16).to_bytes(8, "little"))[0]
    return float(text)


def quantized_element(quantization: Quantization) -> Element:
    """Its name leaves out the scales, which are slow to spell. `str` gives all of it."""
    storage = quantization.storage
    return Element(QUANTIZED_NAME, storage.kind, storage.bits, quantization)


class UniformQuantizedType(Data[Quantization], TypeAttribute):
    name = "quant.uniform"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Quantization:
        start, depth = parser.pos, 1
        parser.parse_punctuation("<")
        text = parser.lexer.input.content
        while depth:
            end = parser.pos
            token = re.match(r"[<>:,{}+-]|\w[\w.]*", text[end : end + 64])
            if token is None:
                parser.raise_error("expected '>' to close !quant.uniform")
            depth += {"<": 1, ">": -1}.get(token[0], 0)
            if token[0][0].isdigit():
                parser.parse_number()
            else:
                parser.parse_characters(token[0])
        try:
            return parse_quantization(text[start + 1 : end])
        except ValueError as error:
            parser.raise_error(str(error), start)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


def stored_zero(element: Element) -> int:
    """The stored value that stands for 0."""
    if element.quantization is None:
        return 0
    if len(set(element.quantization.zero_points)) > 1:
        raise Invalid(f"needs one zero point for the whole tensor, not {element}")
    return element.quantization.zero_points[0]
