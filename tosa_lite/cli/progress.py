"""Times the stages of a command, and shows the running one on a terminal once work is slow."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

_QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.5
_ERASE_LINE = "\r\x1b[K"


def report_heading(title: str) -> str:
    """As above `mlir-opt`'s reports."""
    rule = f"==={'-' * 73}==="
    return "\n".join([rule, f"... {title} ...".center(len(rule)).rstrip(), rule])


class Progress:
    def __init__(self, prog: str) -> None:
        self.seconds: dict[str, float] = {}
        self._prog = prog
        self._stage: str | None = None
        self._detail = ""
        self._shown = False
        self._started = time.monotonic()
        self._is_terminal = sys.stderr is not None and sys.stderr.isatty()

    def __enter__(self) -> Self:
        if self._is_terminal:
            import threading

            self._done = threading.Event()
            self._thread = threading.Thread(target=self._display, daemon=True)
            self._thread.start()
        return self

    def __exit__(self, *failure: object) -> None:
        if self._is_terminal:
            self._done.set()
            self._thread.join()
            self.clear()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._stage, start = name, time.perf_counter()
        try:
            yield
        finally:
            self._stage, self._detail = None, ""
            self.clear()
            self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start

    def show_detail(self, detail: str) -> None:
        """How far the running stage has come."""
        self._detail = f", {detail}"

    def clear(self) -> None:
        """Call before printing anything else."""
        if self._shown:
            self._shown = False
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

    def _display(self) -> None:
        while not self._done.wait(_REFRESH_SECONDS):
            elapsed = time.monotonic() - self._started
            if elapsed >= _QUIET_SECONDS and (stage := self._stage) is not None:
                self._shown = True
                line = f"{_ERASE_LINE}{self._prog}: {stage}{self._detail} ({elapsed:.0f} s)"
                print(line, end="", file=sys.stderr, flush=True)

    def timing_report(self) -> str:
        """In the layout of `mlir-opt --mlir-timing`."""
        total = sum(self.seconds.values())
        rows = [*self.seconds.items(), ("Total", total)]
        return "\n".join(
            [
                report_heading("Execution time report"),
                f"  Total Execution Time: {total:.4f} seconds\n",
                "  ----Wall Time----  ----Name----",
                *(f"  {s:8.4f} ({100 * s / (total or 1):5.1f}%)  {name}" for name, s in rows),
            ]
        )
