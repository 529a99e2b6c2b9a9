"""Times `tosa-lite-opt --target=tosa` on long chains of ONNX nodes, and on the zoo's models.

Each figure is the CPU time of a whole process, start-up included: the fastest of three runs for a
chain, and of two for a model. The command fails if a ratio is above its "Must".

The chains test the step that cancels transposes. Every third node is a Transpose, and every third
adds an earlier value. The plain chain has the same number of nodes, all Sigmoid or Tanh.

The zoo's row is a geometric mean over the float models. torch-mlir's time is that of
`torch-mlir-import-onnx` plus that of the native `torch-mlir-opt`, on one thread, with its
pipelines from ONNX to Torch and from Torch to TOSA.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

import onnx
from onnx import helper

from tools import zoo
from tools.benchmarks.compiler import SCRIPTS, Table, compile_bytecode, cost_of, llvm_binary

OURS = [SCRIPTS / "tosa-lite-opt", "--target=tosa"]
IMPORTER = [SCRIPTS / "torch-mlir-import-onnx"]
PIPELINES = [
    "--torch-onnx-to-torch-backend-pipeline",
    "--torch-backend-to-tosa-backend-pipeline",
    "--mlir-disable-threading",
]

CHAIN_NODES = 6000
CHAIN_SHAPE = [1, 8, 16, 16]
CHAIN_RUNS, ZOO_RUNS = 3, 2


def _model(nodes: list[onnx.NodeProto]) -> onnx.ModelProto:
    """Node n makes the value `v{n + 1}`."""
    first, last = (
        helper.make_tensor_value_info(f"v{n}", onnx.TensorProto.FLOAT, CHAIN_SHAPE)
        for n in (0, len(nodes))
    )
    graph = helper.make_graph(nodes, "chain", [first], [last])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def plain_chain(count: int) -> onnx.ModelProto:
    """Each node is one TOSA op, which no rule rewrites."""
    kinds = ("Sigmoid", "Tanh")
    return _model([helper.make_node(kinds[n % 2], [f"v{n}"], [f"v{n + 1}"]) for n in range(count)])


def transposed_chain(count: int, skip: Callable[[], int]) -> onnx.ModelProto:
    """Transpose, Sigmoid and Add in turn. The Add's other operand is `skip()` nodes back."""
    nodes = []
    for n in range(0, count, 3):
        start, transposed, activated, total = (f"v{n + step}" for step in range(4))
        earlier = f"v{max(n + 3 - skip(), 0)}"
        nodes += [
            helper.make_node("Transpose", [start], [transposed], perm=[0, 1, 3, 2]),
            helper.make_node("Sigmoid", [transposed], [activated]),
            helper.make_node("Add", [activated, earlier], [total]),
        ]
    return _model(nodes)


def _chains(table: Table, folder: Path) -> None:
    lengths = random.Random(0)
    models = {
        "plain": plain_chain(CHAIN_NODES),
        "a skip around each Transpose": transposed_chain(CHAIN_NODES, lambda: 3),
        "a skip after each Transpose": transposed_chain(CHAIN_NODES, lambda: 2),
        "skips of 2 to 12 nodes": transposed_chain(CHAIN_NODES, lambda: lengths.randint(2, 12)),
    }
    paths = [folder / f"chain{n}.onnx" for n in range(len(models))]
    for model, path in zip(models.values(), paths):
        onnx.save(model, path)
    output = folder / "out.mlir"
    rounds = [[cost_of(OURS, path, output) for path in paths] for _ in range(CHAIN_RUNS)]
    (_, plain), *others = zip(models, map(min, zip(*rounds)))
    for name, cost in others:
        work = f"{CHAIN_NODES:,} ONNX nodes, {name}"
        table.row(work, cost, f"a plain chain: {plain}", (cost.seconds / plain.seconds, 2))


def _torch_mlir_seconds(model: Path, folder: Path) -> float:
    imported, output = folder / "imported.mlir", folder / "out.mlir"
    importing = cost_of(IMPORTER, model, imported)
    return importing.seconds + cost_of([llvm_binary(), *PIPELINES], imported, output).seconds


def _zoo_seconds(name: str, folder: Path) -> tuple[float, float] | None:
    """Ours and torch-mlir's, or None if either does not convert the model."""
    model, output = zoo.model_path(name, "float"), folder / "out.mlir"
    try:
        rounds = [
            (_torch_mlir_seconds(model, folder), cost_of(OURS, model, output).seconds)
            for _ in range(ZOO_RUNS)
        ]
    except CalledProcessError:
        return None
    theirs, ours = map(min, zip(*rounds))
    return ours, theirs


def _zoo(table: Table, folder: Path) -> None:
    times = {name: pair for name in zoo.NAMES if (pair := _zoo_seconds(name, folder))}
    ours, theirs = map(geometric_mean, zip(*times.values()))
    work = f"The {len(times)} of the zoo's {len(zoo.NAMES)} models that both convert"
    table.row(work, f"{ours:.2f} s", f"torch-mlir: {theirs:.2f} s", (ours / theirs, 0.6))
    print("\n| Model | tosa-lite | torch-mlir | Ratio |\n|---|---|---|---|")
    for name, (ours, theirs) in times.items():
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f}x |")


def main() -> int:
    compile_bytecode()
    table = Table()
    with TemporaryDirectory() as folder:
        _chains(table, Path(folder))
        _zoo(table, Path(folder))
    return int(table.missed)
