"""What the command lines of the two commands share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from typing import NoReturn

from tosa_lite import __version__
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.strings import suggestion

_ARRAY_EXTENSIONS = (".npy", ".npz")


def _help_formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=32, width=100)


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, prog: str, usage: str, description: str, epilog: str) -> None:
        super().__init__(
            prog,
            usage=usage,
            description=description,
            epilog=epilog,
            formatter_class=_help_formatter,
            allow_abbrev=False,
        )
        self.add_argument("--version", action="version", version=f"tosa-lite {__version__}")

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)

    def add_source(self, metavar: str, summary: str) -> None:
        """The program's file, which `parse` gives as `source`: None if it is not named."""
        self.add_argument("source", nargs="?", metavar=metavar, help=summary)

    def add_input_options(self, group: argparse._ActionsContainer) -> None:
        group.add_argument(
            "--input",
            nargs="+",
            action="append",
            default=[],
            metavar="FILE",
            help="your own inputs: a .npy for each, or one .npz",
        )
        group.add_argument("--function", metavar="NAME", help="the function to run")
        group.add_argument(
            "--seed", type=whole_number, default=0, metavar="N", help="for generated inputs"
        )
        group.add_argument(
            "--input-shape",
            type=_input_shape,
            action="append",
            default=[],
            metavar="NAME=1x3x8x8",
            help="fix the sizes of an ONNX model's input",
        )

    def parse(self, argv: Iterable[str]) -> argparse.Namespace:
        """Long flags may have one dash, as `mlir-opt`'s may."""
        words = list(argv)
        end = words.index("--") if "--" in words else len(words)
        completed = [part for word in words[:end] for part in self.complete(self._known(word))]
        options = self.parse_args([*completed, *words[end:]])
        _take_source_from_inputs(options)
        return options

    def _known(self, word: str) -> str:
        """The word, with two dashes if it is a long flag."""
        flags, flag = self._option_string_actions, word.partition("=")[0]
        if word.startswith("-") and f"-{flag}" in flags:
            return f"-{word}"
        if re.fullmatch(r"--?[^\W\d][\w-]+", flag) and flag not in flags:
            names = (name.lstrip("-") for name in flags)
            raise UsageError(f"unknown option '{flag}'{suggestion(flag.lstrip('-'), names, '--')}")
        return word

    def complete(self, word: str) -> list[str]:
        """What argparse is to read in a word's place."""
        flag, _, value = word.partition("=")
        if flag == "--input" and value and not value.startswith("-"):
            return [flag, value]  # so that more files may follow
        return [word]


def _take_source_from_inputs(options: argparse.Namespace) -> None:
    """In `--input a.npy b.npy model.mlir`, the word that names no array is the program."""
    for files in options.input:
        for name in files[1:]:
            if options.source is None and not name.lower().endswith(_ARRAY_EXTENSIONS):
                options.source = name
                files.remove(name)
    options.input = [name for files in options.input for name in files]


def whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,30}", text):
        raise argparse.ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)


def _input_shape(text: str) -> tuple[str, tuple[int, ...]]:
    match = re.fullmatch(r"(.+)=((?:[0-9]{1,18}(?:[x,][0-9]{1,18})*)?)", text, re.DOTALL)
    if match is None:
        raise argparse.ArgumentTypeError(f"expected NAME=1x3x224x224, not '{text}'")
    return match[1], tuple(map(int, re.findall("[0-9]+", match[2])))
