"""The C header: macros that describe each tensor, and one input with its expected output."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.func import FuncOp

from tosa_lite.formats.io_spec.interface import Interface, Terminal
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.numerics import Array, np

_C_FLOATS = {"float32": "float", "float64": "double"}
_SPECIAL_FLOATS = {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}
# Not the question mark, which may begin a trigraph.
_PLAIN_IN_STRINGS = frozenset((string.ascii_letters + string.digits + " _-+.,:/()[]").encode())
_MAX_IDENTIFIER = 40
_VALUES_IN_A_LINE = 12

_OPENING = """\
/* Written by tosa-lite: how to feed the model, and how to read its results.
 *
 * A tensor is stored in row-major order, and is the original's with its axes in the order PERM.
 * Where it has a SCALE, real = SCALE * (stored - ZERO_POINT).
 * On the inputs named _example, tosa-lite's evaluator gives the outputs named _expected.
 */
#ifndef {prefix}_IO_SPEC_H
#define {prefix}_IO_SPEC_H

#include <math.h>
#include <stdint.h>

#ifdef __GNUC__
#define {prefix}_MAY_BE_UNUSED __attribute__((unused))
#else
#define {prefix}_MAY_BE_UNUSED
#endif
"""


class Example(NamedTuple):
    inputs: Sequence[Array]
    outputs: Sequence[Array]


def require_fixed_sizes(function: FuncOp, interface: Interface) -> None:
    for terminals, advice in (
        (interface.inputs, "fix it with --input-shape"),
        (interface.outputs, "write JSON instead"),
    ):
        for name, tensor, _ in terminals:
            if not tensor.is_static:
                problem = f"has '{name}' of type {tensor}, but a C header needs static shapes"
                raise VerifyError(about(function, f"{problem}: {advice}"))


def header(stem: str, interface: Interface, example: Example) -> str:
    """Every identifier begins with the file's `stem`, so that firmware can hold several models."""
    prefix = _identifier(stem)
    if not prefix[:1].isalpha():
        prefix = _identifier(f"model_{prefix}")
    lines = [_OPENING.format(prefix=prefix.upper())]
    for role, data, terminals, arrays in (
        ("input", "example", interface.inputs, example.inputs),
        ("output", "expected", interface.outputs, example.outputs),
    ):
        lines += [f"#define {prefix.upper()}_{role.upper()}_COUNT {len(terminals)}", ""]
        for index, word in enumerate(_distinct_identifiers(each.name for each in terminals)):
            name, terminal = f"{prefix}_{role}_{word}", terminals[index]
            macros = {"INDEX": index} | _description(terminal)
            lines += [f"#define {name.upper()}_{key} {value}" for key, value in macros.items()]
            lines.append(f"typedef {_c_type(terminal.type.element.dtype)} {name}_t;")
            declared = f"{name}_{data}[{max(terminal.type.size, 1)}]"  # C has no empty array
            lines.append(f"{prefix.upper()}_MAY_BE_UNUSED static const {name}_t {declared} = {{")
            lines += [*_rows(np.asarray(arrays[index], terminal.type.element.dtype)), "};", ""]
    return "\n".join([*lines, "#endif", ""])


def _description(terminal: Terminal) -> dict[str, object]:
    name, tensor, port = terminal
    macros: dict[str, object] = {
        "NAME": _c_string(name),
        "DTYPE": _c_string(tensor.element.dtype.name),
        "SIZE": tensor.size,
        "BYTES": tensor.size * tensor.element.dtype.itemsize,
        "RANK": tensor.rank,
    }
    if tensor.rank:
        macros |= {"SHAPE": _braced(tensor.dims), "PERM": _braced(terminal.perm)}
    if port.scale is not None:
        macros |= {"SCALE": _c_float(np.float32(port.scale)), "ZERO_POINT": f"({port.zero_point})"}
    if port.offset:
        macros["OFFSET"] = f"({port.offset})"
    return macros


# Names


def _identifier(text: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", text.lower()))[:_MAX_IDENTIFIER].rstrip("_")


def _distinct_identifiers(names: Iterable[str]) -> list[str]:
    taken: list[str] = []
    for index, name in enumerate(names):
        word = _identifier(name) or str(index)
        while word in taken:
            word += f"_{index}"
        taken.append(word)
    return taken


def _c_string(text: str) -> str:
    """Its bytes in UTF-8. Unlike a hexadecimal escape, an octal one ends after three digits."""
    data = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(c) if c in _PLAIN_IN_STRINGS else f"\\{c:03o}" for c in data) + '"'


# Numbers


def _as_held_in_c(dtype: np.dtype[np.generic]) -> np.dtype[np.generic]:
    """Booleans and the floats that C lacks are held as their bits."""
    is_native = dtype.name in _C_FLOATS or dtype.kind in "iu"
    return dtype if is_native else np.dtype(f"u{dtype.itemsize}")


def _c_type(dtype: np.dtype[np.generic]) -> str:
    name = _as_held_in_c(dtype).name
    return _C_FLOATS.get(name, f"{name}_t")


def _c_float(value: np.generic) -> str:
    suffix = "f" if value.dtype == np.float32 else ""
    return _SPECIAL_FLOATS.get(str(value), f"{value!s}{suffix}")


def _c_integer(value: int) -> str:
    widest = np.iinfo(np.int64)
    if value == widest.min:
        return "INT64_MIN"  # as a literal, its magnitude would overflow before it is negated
    return f"{value}u" if value > widest.max else str(value)


def _rows(array: Array) -> Iterator[str]:
    values = array.ravel().view(_as_held_in_c(array.dtype))
    is_float = values.dtype.kind == "f"
    words = [*(map(_c_float, values) if is_float else map(_c_integer, values.tolist()))] or ["0"]
    for start in range(0, len(words), _VALUES_IN_A_LINE):
        yield "    " + ", ".join(words[start : start + _VALUES_IN_A_LINE]) + ","


def _braced(numbers: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"
