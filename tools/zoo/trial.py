"""The scratch folder and the child processes of one row of the table."""

from __future__ import annotations

import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # idle threads cost CPU time
_SESSION = Path(__file__).with_name("session.py")


@dataclass(frozen=True)
class Settings:
    opt: Sequence[str] = ("tosa-lite-opt",)
    tosa_backend: str = "numpy"
    compile_only: bool = False
    timeout: float = 600  # seconds by the clock, for a whole row


class CommandError(Exception):
    """Has the line of the command's errors that best says why."""


class Finished(NamedTuple):
    errors: str
    cpu_seconds: float


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _reason(errors: str, status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    lines = errors.strip().splitlines() or [f"exit status {status}"]
    return next((line.partition("error: ")[2] for line in lines if "error: " in line), lines[-1])


class Trial:
    """Commands run in `folder`, so a target's flags may name further files there."""

    def __init__(self, folder: Path, inputs: Sequence[np.ndarray], settings: Settings) -> None:
        self.folder, self.inputs, self.settings = folder, inputs, settings
        self._deadline = time.monotonic() + settings.timeout

    def call(self, *command: str | Path) -> Finished:
        """Raises `CommandError`, or `subprocess.TimeoutExpired` once the row's time is up."""
        before = _cpu_seconds_of_children()
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | _ONE_THREAD | {"ORT_DISABLE_TELEMETRY": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                _, errors = child.communicate(timeout=self._deadline - time.monotonic())
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)  # with its own children
                raise
        if child.returncode:
            raise CommandError(_reason(errors, child.returncode))
        return Finished(errors, _cpu_seconds_of_children() - before)

    def _outputs_of(self, inputs: Sequence[np.ndarray], *command: str | Path) -> list[np.ndarray]:
        np.savez(self.folder / "inputs.npz", **{f"in{n}": array for n, array in enumerate(inputs)})
        self.call(*command)
        with np.load(self.folder / "outputs.npz") as outputs:
            return list(outputs.values())

    def run_onnx(self, model: Path, inputs: Sequence[np.ndarray], *flags: str) -> list[np.ndarray]:
        """`flags` are those of session.py."""
        files = model, "inputs.npz", "outputs.npz"
        return self._outputs_of(inputs, sys.executable, "-P", _SESSION, *files, *flags)

    def run_tosa(self, program: Path, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        flags = "--backend", self.settings.tosa_backend, "--input", "inputs.npz"
        return self._outputs_of(inputs, "tosa-lite-run", program, *flags, "-o", "outputs.npz")
