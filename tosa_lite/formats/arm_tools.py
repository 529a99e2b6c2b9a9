"""Runs the native programs of Arm's `tosa-tools` package."""

from __future__ import annotations

import os
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

from tosa_lite.ir.diagnostics import MissingExtraError

_TIME_LIMIT_SECONDS = 1800
# The reference model prints the C++ source of a failed check on one line, and why on the next.
_MODEL_REASON = re.compile(r"(?:fails|FATAL ERROR) AT .*\n(.+)")
_UNSUPPORTED = re.compile(r"could not allocate op\s+(\w+ input=\(.*?\) -> \(.*?\))")
_MLIR_REASON = re.compile(r"error: (.+)")


class ToolFailure(Exception):
    """The message is the tool's reason, in one line."""


def package_folder(purpose: str = "Arm's TOSA tooling") -> Path:
    spec = find_spec("tosa_tools")
    if spec is None or not spec.submodule_search_locations:
        raise MissingExtraError(purpose, "arm")
    return Path(spec.submodule_search_locations[0])


def run_tool(name: str, *arguments: str, folder: Path | None = None, stdin: bytes = b"") -> bytes:
    """Returns the standard output. Raises `ToolFailure`."""
    try:
        done = subprocess.run(
            [package_folder() / "bin" / name, *arguments],
            input=stdin,
            capture_output=True,
            cwd=folder,
            # When one of them crashes, it starts whatever debugger or symbolizer it can find.
            env=os.environ | {"PATH": os.devnull, "LLVM_DISABLE_SYMBOLIZATION": "1"},
            timeout=_TIME_LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ToolFailure(f"{name} did not finish in {_TIME_LIMIT_SECONDS} seconds") from None
    except OSError as error:
        raise ToolFailure(f"{name} does not start: {error.strerror}") from None
    if done.returncode:
        log = (done.stderr + done.stdout[:4096]).decode(errors="replace")
        raise ToolFailure(_reason(log, done.returncode))
    return done.stdout


def _reason(log: str, status: int) -> str:
    if match := _UNSUPPORTED.search(log):
        return f"it has no {match[1]}"
    if match := _MODEL_REASON.search(log) or _MLIR_REASON.search(log):
        return match[1].strip()
    first_line = log.strip().partition("\n")[0]
    if not first_line or first_line.startswith("PLEASE submit"):
        return f"it crashed with status {status}"
    return first_line
