"""What the two commands share: arguments, standard streams and exit statuses."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from tosa_lite import __version__
from tosa_lite.formats.files import read_file
from tosa_lite.ir.diagnostics import Diagnostic, Error, UsageError
from tosa_lite.ir.strings import printable
from tosa_lite.pipelines.parsing import suggestion

DONE, FAILED, BAD_USAGE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, prog: str, usage: str, description: str, epilog: str) -> None:
        super().__init__(
            prog,
            usage=usage,
            description=description,
            epilog=epilog,
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 32, 100),
            allow_abbrev=False,
        )
        self.add_argument("--version", action="version", version=f"tosa-lite {__version__}")

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)

    def add_input_options(self, group: argparse._ActionsContainer) -> None:
        group.add_argument("--function", metavar="NAME", help="the function to run")
        group.add_argument(
            "--seed", type=_seed, default=0, metavar="N", help="for generated inputs"
        )
        group.add_argument(
            "--input-shape",
            type=_input_shape,
            action="append",
            default=[],
            metavar="NAME=1x3x224x224",
            help="fix the sizes of an ONNX model's input",
        )

    def parse(self, argv: Iterable[str]) -> argparse.Namespace:
        """Long flags may have one dash, as `mlir-opt`'s may."""
        flags = self._option_string_actions
        words = [
            f"-{w}" if f"-{w.partition('=')[0]}" in flags and w[:2] != "--" else w for w in argv
        ]
        for word in words[: words.index("--") if "--" in words else None]:
            flag = word.partition("=")[0]
            if re.fullmatch(r"--?[^\W\d][\w-]+", flag) and flag not in flags:
                names = (name.lstrip("-") for name in flags)
                raise UsageError(
                    f"unknown option '{flag}'{suggestion(flag.lstrip('-'), names, '--')}"
                )
        return self.parse_args(self.complete(words))

    def complete(self, words: list[str]) -> list[str]:
        return words


def _seed(text: str) -> int:
    if not re.fullmatch("[0-9]{1,30}", text):
        raise argparse.ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)


def _input_shape(text: str) -> tuple[str, tuple[int, ...]]:
    match = re.fullmatch(r"(.+)=((?:[0-9]{1,18}(?:[x,][0-9]{1,18})*)?)", text, re.DOTALL)
    if match is None:
        raise argparse.ArgumentTypeError(f"expected NAME=1x3x224x224, not '{text}'")
    return match[1], tuple(map(int, re.findall("[0-9]+", match[2])))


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
    except SystemExit as stop:  # --help and --version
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
