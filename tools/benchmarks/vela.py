"""Gives an i8 example of each pool and scatter to Vela, and prints Vela's estimate of the cycles.

The examples go through `--decompose` and `--target=tosa`, without an Ethos-U target's rewrites.
"no" means that Vela does not compile the result. The input is 1x38x50x32, or 1x19x10x10x32 for
three axes. ROIs have 7x7 bins, and scatters put 16x32 updates into 64x32 cells. Each accelerator
has Vela's default memory system, so compare only within a column.
"""

from __future__ import annotations

import faulthandler
import os
import re
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ethosu.vela import vela
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.suites.lowering_cases import REDUCTIONS, Case
from tools.suites.lowering_oracles import by_loop
from tosa_lite.ir.xdsl_internals import walk

ACCELERATORS = ("ethos-u85-256", "ethos-u55-256")
# The configuration with which each Ethos-U target is tested and measured.
DEFAULTS = {
    "ethos-u55": "ethos-u55-128",
    "ethos-u65": "ethos-u65-256",
    "ethos-u85": "ethos-u85-256",
}
_SECONDS = 300


def detector_rois(count: int, height: int = 38, width: int = 50) -> np.ndarray:
    """Boxes on one image, with both corners drawn evenly from it."""
    corners = np.random.default_rng(0).uniform(0, 1, (count, 2, 2)) * (width - 1, height - 1)
    boxes = np.sort(corners, axis=1).reshape(count, 4)
    return np.hstack([np.zeros((count, 1)), boxes]).astype(np.float32)


def examples() -> Iterator[tuple[str, Case]]:
    x = np.zeros((1, 38, 50, 32), np.int8)
    for count in (1, 8, 83):
        operands, pooled = [x, detector_rois(count)], {"pooled_shape": [7, 7]}
        for strategy in ("slice", "gather"):
            options = f"roi-strategy={strategy}"
            case = Case("max_roi_pool", operands, pooled, is_constant=True, options=options)
            yield f"`max_roi_pool`, {count} constant, `{strategy}`", case
    yield "`max_roi_pool`, 83 at run time", Case("max_roi_pool", operands, pooled)
    plain = {"kernel": [3, 3], "stride": [2, 2], "pad": [1, 1, 1, 1], "ceil_mode": True}
    dilated = {"kernel": [3, 3], "dilation": [2, 2], "pad": [2, 2, 2, 2]}
    volume, cube = x.reshape(1, 19, 10, 10, 32), {"kernel": [2, 2, 2], "stride": [2, 2, 2]}
    for op in ("max_pool", "avg_pool"):
        yield f"`{op}` 3x3, stride 2, `ceil_mode`", Case(op, [x], plain)
        yield f"`{op}` 3x3, dilation 2", Case(op, [x], dilated)
        yield f"`{op}` 2x2x2", Case(op, [volume], cube)
    yield "`max_pool` 3x3, stride 2, indices", Case("max_pool", [x], plain, with_indices=True)
    for op in ("adaptive_max_pool2d", "adaptive_avg_pool2d"):
        yield f"`{op}` to 7x7", Case(op, [x], {"output_size": [7, 7]})
    data, updates = np.zeros((64, 32), np.int8), np.zeros((16, 32), np.int8)
    operands = [data, np.random.default_rng(0).integers(0, 64, (16, 32), np.int32), updates]
    for is_constant, kind in ((True, "constant"), (False, "run-time")):
        for reduction in REDUCTIONS:
            case = Case("scatter_elements", operands, {"reduction": reduction}, is_constant)
            yield f"`scatter_elements` {reduction}, {kind} indices", case


def lowered(case: Case, file: Path) -> int:
    """Writes the case as a .tosa file, and returns how many ops it has besides constants."""
    module = tosa_lite.parse(case.text(by_loop(case)))
    tosa_lite.optimize(module, f"decompose{{{case.options}}},target=tosa")
    tosa_lite.save(module, file)
    return sum(op.name.startswith("tosa.") and "const" not in op.name for op in walk(module))


def _run_vela(arguments: list[str], log: Path) -> None:
    faulthandler.disable()  # a crash is a verdict too
    with log.open("w") as stream:  # its compiled core writes to the descriptors
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
        with redirect_stdout(stream), redirect_stderr(stream):
            vela.main(arguments)


def cycles(file: Path, accelerator: str, *flags: str) -> int | None:
    """Vela's estimate, or None if it does not compile the file. TOSA has no CPU fallback."""
    with TemporaryDirectory() as scratch:
        arguments = [str(file), "--accelerator-config", accelerator, "--output-format", "raw"]
        arguments += ["--output-dir", scratch, "--verbose-cycle-estimate", *flags]
        log = Path(scratch, "log")
        # A fork spares Vela's start-up, which takes ten times as long as a small program does.
        child = get_context("fork").Process(target=_run_vela, args=(arguments, log))
        child.start()
        child.join(_SECONDS)
        child.kill()
        found = re.search(r"Total cycles\s+(\d+)", log.read_text())
    return int(found[1]) if found else None


def estimate(module: ModuleOp, accelerator: str, *flags: str) -> int | None:
    """As `cycles`, of a program."""
    with TemporaryDirectory() as scratch:
        tosa_lite.save(module, Path(scratch, "program.tosa"))
        return cycles(Path(scratch, "program.tosa"), accelerator, *flags)


def verdict(file: Path, accelerator: str) -> str:
    """The estimated cycles, or "no" if Vela does not compile the file."""
    found = cycles(file, accelerator)
    return "no" if found is None else f"{found:,}"


def main() -> None:
    print(f"| Example | Ops | {' | '.join(ACCELERATORS)} |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "example.tosa")
        for name, case in examples():
            ops = lowered(case, file)
            verdicts = " | ".join(verdict(file, accelerator) for accelerator in ACCELERATORS)
            print(f"| {name} | {ops:,} | {verdicts} |", flush=True)
