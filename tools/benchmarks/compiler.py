"""Times `tosa-lite-opt --canonicalize` on MLIR text, beside LLVM's canonicalizer and xDSL's.

Each figure is the CPU time (user and system) and peak memory of a whole process, from reading the
file to writing the verified result. The two sides of a row run in turn, and each side's fastest
run counts. The command fails if a ratio is above its "Must". LLVM is the native
`torch-mlir-opt --canonicalize --mlir-disable-threading`, and xDSL is `xdsl-opt -p canonicalize`.

The programs are in `tools/benchmarks/compiler_inputs.py`. The "varied" ones are chains of twelve
kinds of op with changing shapes and constants. All their ops are live, and about half are
constants. Those that `xdsl-opt` reads use only the ops of its own, smaller TOSA dialect. 100 MB of
weights are 200 MB of text, and no rule reads them.

The "per op" rows show whether time grows in proportion to the program. They leave out start-up,
which is measured on a file of a few ops, in turn with both sizes.
"""

from __future__ import annotations

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import tosa_lite
from tools.benchmarks import compiler_inputs as inputs

SCRIPTS = Path(sys.executable).parent
OURS = [SCRIPTS / "tosa-lite-opt", "--canonicalize"]
XDSL = [SCRIPTS / "xdsl-opt", "-p", "canonicalize"]

# A child starts with its parent's peak memory, so a small process starts and measures it.
_MEASURE = """
import os, sys
_, status, use = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(use.ru_utime + use.ru_stime, use.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Peer(NamedTuple):
    name: str
    command: Sequence[object]


def llvm_binary() -> Path:
    """The native program, since its console script adds Python's start-up."""
    folder = Path(find_spec("torch_mlir").submodule_search_locations[0])
    return folder / "_mlir_libs" / "torch-mlir-opt"


def llvm() -> list[object]:
    return [llvm_binary(), "--canonicalize", "--mlir-disable-threading"]


def compile_bytecode() -> None:
    """As installing the package does."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(tosa_lite.__file__).parent, quiet=1)


def cost_of(command: Sequence[object], source: Path, output: Path) -> Cost:
    """Of one run. Raises `CalledProcessError` if it fails."""
    output.unlink(missing_ok=True)
    words = [sys.executable, "-S", "-c", _MEASURE, *command, source, "-o", output]
    printed = subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout
    return Cost(*map(float, printed.splitlines()[-1].split()))


def measure(text: str, *commands: Sequence[object], runs: int = 3) -> list[Cost]:
    """The least of a few runs of each command, taken in turn."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.mlir"), Path(folder, "out.mlir")
        source.write_text(text)
        rounds = [[cost_of(command, source, output) for command in commands] for _ in range(runs)]
    return list(map(min, zip(*rounds)))


def microseconds_per_op(make: Callable[[int], str], *sizes: int, runs: int = 7) -> list[float]:
    """Less start-up, which drifts by as much as a small file takes, so all are run in turn."""
    texts = [inputs.varied(8), *map(make, sizes)]
    rounds = [[measure(text, OURS, runs=1)[0].seconds for text in texts] for _ in range(runs)]
    start_up, *totals = map(min, zip(*rounds))
    return [(total - start_up) / ops * 1e6 for total, ops in zip(totals, sizes)]


class Table:
    def __init__(self) -> None:
        self.missed = False
        print("| Work | tosa-lite | Beside | Ratio | Must |\n|---|---|---|---|---|")

    def row(self, work: str, ours: object, other: str, *ratios: tuple[float, float]) -> None:
        """Each ratio is what was measured and the most that it may be."""
        holds = all(measured <= most for measured, most in ratios)
        self.missed |= not holds
        measured, most = (", ".join(f"{value:.3g}x" for value in column) for column in zip(*ratios))
        verdict = most if holds else f"{most} MISSED"
        print(f"| {work} | {ours} | {other} | {measured} | {verdict} |", flush=True)

    def versus(self, work: str, text: str, peer: Peer, *most: float, runs: int = 3) -> None:
        """`most` bounds the ratio of the times, and then that of the memory."""
        ours, theirs = measure(text, OURS, peer.command, runs=runs)
        ratios = [(mine / other, limit) for mine, other, limit in zip(ours, theirs, most)]
        self.row(work, ours, f"{peer.name}: {theirs}", *ratios)


def main() -> int:
    compile_bytecode()
    table, native, xdsl = Table(), Peer("LLVM", llvm()), Peer("xdsl-opt", XDSL)
    table.versus("100,000 varied ops", inputs.varied(100_000), native, 3.5, 3)
    table.versus("2,000 functions of 50 varied ops", inputs.varied_functions(2000), native, 3.5)
    table.versus("10,000 varied ops", inputs.varied(10_000, for_xdsl=True), xdsl, 0.1, runs=2)
    table.versus("100 MB of weights in hex", inputs.hex_weights(), native, 1.2, 1)
    table.versus("100 MB of `dense_resource`", inputs.resource_weights(), native, 1.2, 1)
    table.versus("A million decimal literals", inputs.decimal_literals(), native, 1, runs=7)
    table.versus("50 ops", inputs.varied(50, for_xdsl=True), xdsl, 0.9, runs=15)

    (small,) = measure(inputs.splat(4), OURS, runs=7)
    (large,) = measure(inputs.splat(1 << 20), OURS, runs=7)
    ratios = [(mine / other, 1.2) for mine, other in zip(large, small)]
    table.row("Folding splats of 2^40 elements", large, f"of 16: {small}", *ratios)

    for work, make in (
        ("one long function", inputs.varied),
        ("many small functions", inputs.many_functions),
        ("many calls", inputs.many_calls),
        ("many regions", inputs.many_regions),
        ("one value with many uses", inputs.many_uses),
    ):
        few, many = microseconds_per_op(make, 10_000, 100_000)
        table.row(
            f"Per op at 100,000: {work}",
            f"{many:.0f} µs",
            f"at 10,000: {few:.0f} µs",
            (many / few, 1.3),
        )
    return int(table.missed)
