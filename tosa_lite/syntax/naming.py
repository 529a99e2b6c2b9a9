"""Names values as MLIR does: `%arg0`, `%0`, `%1#0`, `%cst`, a region after all of its parent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Operation, Region

from tosa_lite.ir.xdsl_internals import blocks_of, ops_of

_TENSOR_OP_NAMES = {
    "cast": "cast",
    "collapse_shape": "collapsed",
    "concat": "concat",
    "dim": "dim",
    "expand_shape": "expanded",
    "extract": "extracted",
    "extract_slice": "extracted_slice",
    "from_elements": "from_elements",
    "insert": "inserted",
    "insert_slice": "inserted_slice",
    "pad": "padded",
    "reshape": "reshape",
    "splat": "splat",
}
_WORDS = {f"tensor.{op}": (word,) for op, word in _TENSOR_OP_NAMES.items()} | {
    "arith.addui_extended": ("sum", "overflow"),
    "arith.constant": ("cst",),
    "arith.mulsi_extended": ("low", "high"),
    "arith.mului_extended": ("low", "high"),
    "tosa.cast_to_block_scaled": ("output_data", "output_scale"),
    "tosa.fft2d": ("output_real", "output_imag"),
    "tosa.rfft2d": ("output_real", "output_imag"),
}


def _words(op: Any) -> tuple[str, ...]:
    value = op.properties.get("value")
    if op.name != "arith.constant" or value.name != "integer":
        return _WORDS[op.name]
    number, element = value.value.data, str(value.type)
    if element == "i1":
        return ("true" if number else "false",)
    return (f"c{number}" if element == "index" else f"c{number}_{element}",)


class _Counters(NamedTuple):
    value: int = 0  # %0
    argument: int = 0  # %arg0
    clash: int = 0  # %cst_0


def name_values(root: Operation, *, generic: bool) -> dict[int, str]:
    """By each value's `id`. In the generic form no number is used twice, and none is a word."""
    names: dict[int, str] = {}
    counters = _Counters()
    pending: list[tuple[Region, _Counters, tuple[set[str], ...]]] = [
        (region, counters, ()) for region in root.regions
    ]
    while pending:
        region, after_parent, outer_words = pending.pop()
        taken = (*outer_words, set[str]())
        start = counters if generic else after_parent
        counters, inner = _name_region(region, names, start, None if generic else taken)
        pending += [(each, counters, taken) for each in inner]
    return names


def _name_region(
    region: Region, names: dict[int, str], start: _Counters, taken: Sequence[set[str]] | None
) -> tuple[_Counters, list[Region]]:
    """Gives the counters after it, and the regions inside it, which are not named yet.

    `taken` has the words of each region from the outermost to this one, if words are in use.
    """
    value, argument, clash = start
    inner: list[Region] = []
    for block in blocks_of(region):
        for block_argument in block.args:
            if block is region.first_block:
                names[id(block_argument)] = f"%arg{argument}"
                argument += 1
            else:
                names[id(block_argument)] = f"%{value}"
                value += 1
        for op in ops_of(block):
            results = op.results
            if op.regions:
                inner += op.regions
            if taken and op.name in _WORDS:
                for result, stem in zip(results, _words(op)):
                    word = stem
                    while any(word in words for words in taken):
                        word, clash = f"{stem}_{clash}", clash + 1
                    taken[-1].add(word)
                    names[id(result)] = f"%{word}"
            elif len(results) == 1:
                names[id(*results)] = f"%{value}"
                value += 1
            elif results:
                names.update({id(result): f"%{value}#{n}" for n, result in enumerate(results)})
                value += 1
    return _Counters(value, argument, clash), inner
