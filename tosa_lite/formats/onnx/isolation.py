"""Calls ONNX's shape rules in a child process, since some abort on a malformed node."""

from __future__ import annotations

import faulthandler
import os
import signal
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, Self

from tosa_lite.formats.onnx.protos import first_line

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_PATIENCE_SECONDS = 60


class Failure(Exception):
    """The function raised, or its process ended."""


class Isolated:
    """A function of arguments that can be pickled. Without `fork`, it is simply called."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._child: tuple[int, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def __call__(self, *arguments: Any) -> Any:
        connection = self._connection()
        if connection is None:
            return self.in_this_process(*arguments)
        try:
            connection.send(arguments)
            if not connection.poll(_PATIENCE_SECONDS):
                raise EOFError
            outcome = connection.recv()
        except (EOFError, OSError):
            self._stop()
            raise Failure("ONNX's own rule for it breaks down on these operands") from None
        if isinstance(outcome, Failure):
            raise outcome
        return outcome

    def in_this_process(self, *arguments: Any) -> Any:
        try:
            return self._function(*arguments)
        except Exception as error:  # C++ exceptions arrive as many classes
            raise Failure(first_line(error)) from None

    def _connection(self) -> Connection | None:
        if self._child is None and hasattr(os, "fork"):
            from multiprocessing import Pipe  # few models need it

            ours, theirs = Pipe()
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", DeprecationWarning)  # the child takes no locks
                    pid = os.fork()
            except OSError:
                return None
            if not pid:
                self._serve(theirs, ours)
            theirs.close()
            self._child = pid, ours
        return None if self._child is None else self._child[1]

    def _serve(self, connection: Connection, other_end: Connection) -> NoReturn:
        try:
            import resource

            other_end.close()
            faulthandler.disable()
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            while True:
                try:
                    connection.send(self.in_this_process(*connection.recv()))
                except Failure as failure:
                    connection.send(failure)
        finally:
            os._exit(0)

    def _stop(self) -> None:
        if self._child is not None:
            (pid, connection), self._child = self._child, None
            connection.close()
            try:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            except (ChildProcessError, ProcessLookupError):
                pass  # the host program reaps its children itself
