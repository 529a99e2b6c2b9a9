"""Compiles TOSA with IREE for this CPU, and runs it. TOSA_LITE_IREE_VENV names the environment."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.environments import cache_folder, python_with
from tosa_lite.evaluation import entry_function
from tosa_lite.formats.tosa_graph import single_graph
from tosa_lite.ir.types import Tensor, view_of

_REQUIREMENTS = ("iree-base-compiler==3.14.0", "iree-base-runtime==3.14.0")
_COMPILE_FLAGS = (
    "--iree-input-type=tosa",
    "--iree-hal-target-device=local",
    "--iree-llvmcpu-target-cpu=host",
    "--mlir-disable-threading",
)
_PATIENCE_SECONDS = 300

Flags = tuple[str, ...]
_BACKEND = "--iree-hal-local-target-device-backends"
NATIVE: Flags = (f"{_BACKEND}=llvm-cpu",)
# IREE's code generator fails on some valid programs, and one of these then gets past it.
DETOURS: tuple[Flags, ...] = (
    (*NATIVE, "--iree-llvmcpu-disable-distribution"),
    (f"{_BACKEND}=vmvx",),
)


class IreeFailure(Exception):
    """IREE refused the program, crashed or took too long."""


@cache
def _program(name: str) -> Path:
    """The native one, since the console script first starts Python."""
    home = cache_folder("TOSA_LITE_IREE_VENV", "iree-venv")
    python_with("IREE", _REQUIREMENTS, home)
    return next(home.glob(f"lib/*/site-packages/iree/**/{name}"))


def _call(name: str, *arguments: str, folder: Path) -> None:
    command = [_program(name), *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        raise IreeFailure(f"{name} did not finish in {_PATIENCE_SECONDS} seconds") from None
    if done.returncode:
        log = done.stderr.decode(errors="replace")
        error = re.search(r"error: (.+)", log)
        reason = error[1] if error else log.strip().partition("\n")[0]
        raise IreeFailure(f"{name} fails with status {done.returncode}: {reason}")


def _shaped(tensor: Tensor) -> str:
    return "x".join([*map(str, tensor.dims), tensor.element.name])


def run_on_iree(
    module: ModuleOp, runs: Sequence[Sequence[np.ndarray]], compile_flags: Flags
) -> list[list[np.ndarray]]:
    """The outputs for each list of inputs. A quantized tensor is its stored integers."""
    module = single_graph(entry_function(module))  # IREE refuses quantized types
    function = entry_function(module)
    inputs = [view_of(each) for each in function.function_type.inputs]
    outputs = [view_of(each) for each in function.function_type.outputs]
    with TemporaryDirectory(prefix="tosa-lite-") as scratch:
        folder = Path(scratch)
        tosa_lite.save(module, folder / "model.mlir", syntax="keyword")
        _call(
            "iree-compile",
            *_COMPILE_FLAGS,
            *compile_flags,
            "model.mlir",
            "-o",
            "model.vmfb",
            folder=folder,
        )
        flags = [
            "--module=model.vmfb",
            "--device=local-sync",
            f"--function={function.sym_name.data}",
            *(f"--input={_shaped(tensor)}=@in{n}.bin" for n, tensor in enumerate(inputs)),
            *(f"--output=@out{n}.bin" for n in range(len(outputs))),
        ]
        results = []
        for arrays in runs:
            for n, (array, tensor) in enumerate(zip(arrays, inputs, strict=True)):
                (folder / f"in{n}.bin").write_bytes(array.astype(tensor.element.dtype).tobytes())
            _call("iree-run-module", *flags, folder=folder)
            results.append([_read(folder / f"out{n}.bin", t) for n, t in enumerate(outputs)])
    return results


def _read(path: Path, tensor: Tensor) -> np.ndarray:
    return np.frombuffer(path.read_bytes(), tensor.element.dtype).reshape(tensor.dims)
