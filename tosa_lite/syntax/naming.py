"""Names values as MLIR does: `%arg0`, `%0`, `%1#0`, `%cst`, a region after all of its parent."""

from __future__ import annotations

from typing import Any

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


def name_values(root: Operation, *, generic: bool) -> dict[int, str]:
    """By each value's `id`. In the generic form no number is used twice, and none is a word."""
    names: dict[int, str] = {}
    value = argument = clash = 0
    pending: list[tuple[Region, tuple[int, int, int], tuple[set[str], ...]]] = [
        (region, (0, 0, 0), ()) for region in root.regions
    ]
    while pending:
        region, counters, outer_words = pending.pop()
        if not generic:
            value, argument, clash = counters
        taken: tuple[set[str], ...] = (*outer_words, set())
        inner: list[Region] = []
        for index, block in enumerate(blocks_of(region)):
            for block_argument in block.args:
                names[id(block_argument)] = f"%{value}" if index else f"%arg{argument}"
                value, argument = (value + 1, argument) if index else (value, argument + 1)
            for op in ops_of(block):
                results = op.results
                inner += op.regions
                if op.name in _WORDS and not generic:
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
                    names.update({id(r): f"%{value}#{n}" for n, r in enumerate(results)})
                    value += 1
        pending += [(region, (value, argument, clash), taken) for region in inner]
    return names
