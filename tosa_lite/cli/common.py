"""What the two commands share: standard streams and exit statuses."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from tosa_lite.formats.files import read_file
from tosa_lite.ir.diagnostics import Diagnostic, Error, UsageError
from tosa_lite.ir.strings import printable

DONE, FAILED, BAD_USAGE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


def read_input(name: str) -> tuple[bytes, Path | None, str]:
    """The bytes of a file or of standard input, its path, and what errors call it."""
    if name != "-":
        return read_file(Path(name)), Path(name), name
    if sys.stdin is None:
        raise Error("standard input is closed")
    return sys.stdin.buffer.read(), None, "<stdin>"


def write_output(chunks: Iterable[bytes | memoryview]) -> None:
    if sys.stdout is None:
        raise Error("standard output is closed")
    try:
        sys.stdout.flush()
        for chunk in chunks:
            rest = memoryview(chunk)
            while rest:  # an unbuffered stream may take only a part
                rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Error(f"cannot write to standard output: {error.strerror}") from None


def show(diagnostic: Diagnostic, prog: str) -> None:
    print(f"{'' if diagnostic.origin else f'{prog}: '}{diagnostic}", file=sys.stderr)


def exit_status(prog: str, work: Callable[[], int]) -> int:
    """Turns whatever goes wrong into a message. TOSA_LITE_TRACEBACK=1 lets a bug show its stack."""
    try:
        return work()
    except Error as error:
        for diagnostic in error.diagnostics:
            show(diagnostic, prog)
        if isinstance(error, UsageError):
            print(f"Try '{prog} --help'.", file=sys.stderr)
            return BAD_USAGE
    except SystemExit as stop:  # --help, --version and SIGTERM
        return int(stop.code or DONE)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        print(f"{prog}: error: out of memory", file=sys.stderr)
    except Exception as error:
        if os.environ.get("TOSA_LITE_TRACEBACK"):
            raise
        message = printable(f"{type(error).__name__}: {error}")
        hint = "this is a bug in tosa-lite; TOSA_LITE_TRACEBACK=1 shows where"
        print(f"{prog}: internal error: {message} ({hint})", file=sys.stderr)
    return FAILED
