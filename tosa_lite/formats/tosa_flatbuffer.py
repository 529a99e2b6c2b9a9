"""TOSA's flatbuffer (.tosa), read and written through Arm's own translator."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from tosa_lite import syntax
from tosa_lite.evaluation import entry_function
from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.formats.arm_tools import ToolFailure, package_folder, run_tool
from tosa_lite.formats.mistakes import flatbuffer_identifier
from tosa_lite.formats.tosa_graph import has_tensor_names, single_graph
from tosa_lite.ir.diagnostics import Error, ParseError
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.passes.validation.target import EXTENSIONS, is_draft_extension
from tosa_lite.passes.validation.target_env import TargetEnv

_TOSA_1_0 = ValidatePass(
    extensions=tuple(name for name in EXTENSIONS if not is_draft_extension(name)), level="none"
)


def read(data: bytes, path: Path | None, name: str, **options: Any) -> ModuleOp:
    package_folder("reading a .tosa file")
    if flatbuffer_identifier(data) != b"TOSA":
        raise ParseError(f"{name} is not a TOSA flatbuffer")
    with TemporaryDirectory() as scratch:
        Path(scratch, "graph.tosa").write_bytes(data)
        arguments = "--deserialize", "--mlir-print-op-generic", "graph.tosa", "-o", "graph.mlir"
        try:
            run_tool("tosa-translate", *arguments, folder=Path(scratch))
        except ToolFailure as failure:
            raise ParseError(f"{name} is damaged or is not valid TOSA: {failure}") from None
        text = Path(scratch, "graph.mlir").read_bytes()  # warnings go to the standard output
    return syntax.parse(text, name=name)


def write(module: ModuleOp, path: Path | None) -> Files:
    """The file holds the entry function, with its calls inlined and its shapes inferred."""
    package_folder("writing a .tosa file")
    graph = single_graph(entry_function(module, None))
    if not _TOSA_1_0.violations(graph):  # the translator otherwise marks the file as 1.1
        TargetEnv(level="none").attach_to(graph)
    with TemporaryDirectory() as scratch:
        try:
            file = serialize(graph, Path(scratch), keep_names=has_tensor_names(graph))
        except ToolFailure as failure:
            raise Error(f"Arm's translator cannot write this program: {failure}") from None
        return {MAIN_FILE: [file.read_bytes()]}


def serialize(graph: ModuleOp, folder: Path, *, keep_names: bool = False) -> Path:
    """Writes a result of `single_graph` into the folder. Raises `ToolFailure`."""
    text = syntax.to_text(graph, syntax="keyword", generic=True)
    naming = ["--retain-graph-input-output-names"] if keep_names else []
    arguments = "--serialize", *naming, "-o", "graph.tosa"
    run_tool("tosa-translate", *arguments, folder=folder, stdin=text.encode())
    return folder / "graph.tosa"
