"""A module's data flow for Graphviz: a box for each op, and an arrow for each operand."""

from __future__ import annotations

from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.dense_attributes import constant_in
from tosa_lite.ir.diagnostics import name_of
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import is_constant
from tosa_lite.ir.strings import printable
from tosa_lite.ir.types import type_of

_MAX_LINE = 60
_MAX_SHOWN_ELEMENTS = 8
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def _label(*lines: str) -> str:
    short = (line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + "..." for line in lines)
    return 'label="' + "\\n".join(printable(line).translate(_ESCAPES) for line in short) + '"'


def _describe(op: Operation) -> list[str]:
    origin = origin_of(op.location)
    lines = [name_of(op), *([origin.node] if origin and origin.node else [])]
    for name, value in sorted((op.properties | op.attributes).items()):
        constant = constant_in(value)
        if constant is None:
            lines.append(f"{name} = {text_of(value)}")
        elif not constant.resource and (
            constant.is_splat or constant.type.size <= _MAX_SHOWN_ELEMENTS
        ):
            lines.append(str(constant.literal()))
    return lines


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[str] = []
        self._reads: list[tuple[SSAValue, str]] = []
        self._makers: dict[SSAValue, str] = {}

    def _node(self, label: str, style: str = "") -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(f"  {name} [{label}{style}];")
        return name

    def add_block(self, block: Block) -> None:
        for argument in block.args:
            self._makers[argument] = self._node(
                _label(f"argument {argument.index}"), ", shape=oval"
            )
        for op in block.ops:
            if "sym_name" not in op.properties or not op.regions:
                self._add_op(op)
            for region in op.regions:
                title = f"{name_of(op)} {getattr(op.properties.get('sym_name'), 'data', '')}"
                self.nodes.append(
                    f"  subgraph cluster_{len(self.nodes)} {{ {_label(title.strip())};"
                )
                for inner in region.blocks:
                    self.add_block(inner)
                self.nodes.append("  }")

    def _add_op(self, op: Operation) -> None:
        node = self._node(_label(*_describe(op)), ", color=gray" if is_constant(op) else "")
        self._makers.update(dict.fromkeys(op.results, node))
        self._reads += [(value, node) for value in op.operands]

    def edges(self) -> list[str]:
        """Drawn last, as some regions may read a value above the op that makes it."""
        return [
            f"  {self._makers[value]} -> {node} [{_label(str(type_of(value)))}];"
            for value, node in self._reads
        ]


def write(module: ModuleOp, path: Path | None) -> Files:
    graph = _Graph()
    graph.add_block(module.body.block)
    lines = ["digraph program {", "  node [shape=box];", *graph.nodes, *graph.edges(), "}\n"]
    return {MAIN_FILE: ["\n".join(lines).encode()]}
