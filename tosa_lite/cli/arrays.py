"""Arrays in `.npy` and `.npz` files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from xdsl.dialects.func import FuncOp

from tosa_lite.evaluation.signature import conform_inputs, input_names
from tosa_lite.formats.files import read_file
from tosa_lite.ir.diagnostics import Error
from tosa_lite.numerics import Array
from tosa_lite.syntax.source import check_not_a_pointer

_NUMBERED_INPUT = r"(?:in|input|arg|arr|TosaInput)[_-]?([0-9]+)"
_NUMBERED_OUTPUT = r"(?:out|output|result|TosaOutput)[_-]?[0-9]+"


def load_inputs(paths: Sequence[str], function: FuncOp) -> list[Array]:
    """From `.npy` files in order, or from an `.npz` by the inputs' names, numbers or order."""
    arrays: list[Array] = []
    for path in paths:
        loaded = _load(path)
        arrays += _ordered(loaded, function) if isinstance(loaded, dict) else [loaded]
    return conform_inputs(function, arrays)


def _load(path: str) -> Array | dict[str, Array]:
    data = read_file(Path(path))
    check_not_a_pointer(data, path)
    if not data.startswith((b"\x93NUMPY", b"PK")):
        raise Error(f"cannot read '{path}': it is not a .npy or .npz file")
    try:
        loaded = np.load(BytesIO(data), allow_pickle=False)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except Exception as error:  # NumPy, zipfile, zlib and the header's parser each have their own
        raise Error(f"cannot read '{path}': {error}") from None


def _ordered(entries: dict[str, Array], function: FuncOp) -> list[Array]:
    names = input_names(function)
    if names and all(name in entries for name in names):
        return [entries[name] for name in names if name is not None]
    numbered = {int(m[1]): key for key in entries if (m := re.fullmatch(_NUMBERED_INPUT, key))}
    others = [key for key in entries if not re.fullmatch(_NUMBERED_OUTPUT, key)]
    if len(numbered) == len(names) or len(numbered) == len(others):
        return [entries[numbered[number]] for number in sorted(numbered)]
    return [entries[key] for key in others]


def as_npz(outputs: Sequence[Array]) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, **{f"out{index}": array for index, array in enumerate(outputs)})  # type: ignore[arg-type,unused-ignore]
    return buffer.getvalue()
