"""Arrays in `.npy` and `.npz` files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument

from tosa_lite.evaluation.signature import conform_inputs, input_names
from tosa_lite.formats.files import read_file
from tosa_lite.formats.mistakes import lfs_pointer
from tosa_lite.ir.diagnostics import Error
from tosa_lite.ir.locations import origin_of
from tosa_lite.numerics import Array
from tosa_lite.syntax.source import refusal

Archive = dict[str, Array]

_NUMBERED_INPUT = r"(?:in|input|arg|arr|TosaInput)[_-]?([0-9]+)"
_NUMBERED_OUTPUT = r"(?:out|output|result|TosaOutput)[_-]?[0-9]+"


def load_inputs(paths: Sequence[str], function: FuncOp) -> list[Array]:
    """From `.npy` files in order, or from an `.npz` by the inputs' names, numbers or order."""
    return conform_inputs(function, arrays_for(paths, function))


def arrays_for(paths: Sequence[str], function: FuncOp) -> list[Array]:
    """The arrays in the order of the function's inputs, whatever their shapes and types."""
    files = [(path, _load(path)) for path in paths]
    keys = {key for _, loaded in files if isinstance(loaded, dict) for key in loaded}
    names = _names_to_match(function, keys)
    if keys.intersection(names):
        return _by_name(files, names)
    arrays: list[Array] = []
    for path, loaded in files:
        arrays += _in_order(path, loaded, len(names)) if isinstance(loaded, dict) else [loaded]
    return arrays


def _load(path: str) -> Array | Archive:
    data = read_file(Path(path))
    if (reason := lfs_pointer(data)) is not None:
        raise refusal(path, reason)
    if not data.startswith((b"\x93NUMPY", b"PK")):
        raise Error(f"cannot read '{path}': it is not a .npy or .npz file")
    try:
        loaded = np.load(BytesIO(data), allow_pickle=False)
        entries = loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except Exception as error:  # NumPy, zipfile, zlib and the header's parser each have their own
        raise Error(f"cannot read '{path}': {error}") from None
    if isinstance(entries, dict) and not all(isinstance(x, np.ndarray) for x in entries.values()):
        raise Error(f"cannot read '{path}': it is an archive of other things than NumPy arrays")
    return entries


def _names_to_match(function: FuncOp, keys: set[str]) -> list[str | None]:
    """The model's names for its inputs, or else those of the arguments in MLIR text."""
    written = [_written_name(argument) for argument in function.body.blocks[0].args]
    own = input_names(function)
    if keys.intersection(own) or not keys.intersection(written):
        return own
    return written


def _written_name(argument: BlockArgument) -> str | None:
    """`x` for `%x`. A name such as `%arg0` is only a number."""
    origin = origin_of(argument.location)
    if origin is None or origin.offset < 0:
        return None
    match = re.compile(r"%([^\s:]+)").match(origin.source.text, origin.offset)
    return match[1] if match and not re.fullmatch(r"arg[0-9]+", match[1]) else None


def _by_name(files: Sequence[tuple[str, Array | Archive]], names: list[str | None]) -> list[Array]:
    """An input without a name is found by its number. `.npy` files fill what is left, in order."""
    entries: Archive = {}
    for path, loaded in files:
        for key, array in loaded.items() if isinstance(loaded, dict) else ():
            if key in names and key in entries:
                raise Error(f"input '{key}' is given twice, the second time in '{path}'")
            entries[key] = array
    loose = [loaded for _, loaded in files if not isinstance(loaded, dict)]
    numbered = _numbered([key for key in entries if key not in names])
    arrays, missing = [], []
    for index, name in enumerate(names):
        wanted = numbered.get(index) if name is None else name
        if wanted in entries:
            arrays.append(entries[wanted])
        elif loose:
            arrays.append(loose.pop(0))
        else:
            missing.append(name or f"in{index}")
    if missing:
        archives = [path for path, loaded in files if isinstance(loaded, dict)]
        raise Error(
            f"some inputs are named in {_quoted(archives)}, but not {_quoted(missing)}: "
            f"the keys are {_quoted(list(entries))}"
        )
    return arrays + loose  # any that are left over make the count wrong


def _numbered(keys: Sequence[str]) -> dict[int, str]:
    return {int(match[1]): key for key in keys if (match := re.fullmatch(_NUMBERED_INPUT, key))}


def _in_order(path: str, entries: Archive, count: int) -> list[Array]:
    """By the numbers in the keys, or else as stored. Saved outputs are passed over."""
    keys = [key for key in entries if not re.fullmatch(_NUMBERED_OUTPUT, key)]
    numbered = _numbered(keys)
    if len(numbered) in (count, len(keys)):
        return [entries[numbered[number]] for number in sorted(numbered)]
    if any(number < len(keys) and keys[number] != key for number, key in numbered.items()):
        raise Error(
            f"'{path}' numbers only some of its arrays, and not in their order: {_quoted(keys)}; "
            "call them in0, in1, ..."
        )
    return [entries[key] for key in keys]


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)


def as_npz(outputs: Sequence[Array]) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, **{f"out{index}": array for index, array in enumerate(outputs)})  # type: ignore[arg-type,unused-ignore]
    return buffer.getvalue()
