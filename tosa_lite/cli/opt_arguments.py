"""The command line of `tosa-lite-opt`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from tosa_lite import formats
from tosa_lite.checking import runners
from tosa_lite.cli.arguments import ArgumentParser, whole_number
from tosa_lite.ir.assembly import SPELLINGS
from tosa_lite.pipelines.options import TRUTH
from tosa_lite.pipelines.parsing import make_pass, make_target, parse_pipeline
from tosa_lite.pipelines.registry import TARGETS, Entry

_DESCRIPTION = """\
Rewrites the operators that NPUs lack, in MLIR, ONNX and TOSA files. For example:
  %(prog)s model.mlir --canonicalize="roi-strategy=slice max-bins=8192"
  %(prog)s model.onnx --decompose --canonicalize --check -o fixed.onnx
  %(prog)s model.onnx --target="tosa level=none" --check -o model.tosa"""

_EPILOG = "exit status: 0 done, 1 bad input or a failed check, 2 bad usage"

_EVERYDAY_SWITCHES = {
    "--split-input-file": "treat each part between '// -----' lines on its own",
    "--allow-unregistered-dialect": "carry unknown ops in the generic form through",
    "--mlir-print-op-generic": "print the generic form",
    "--mlir-print-debuginfo": "print locations",
    "--mlir-print-ir-after-all": "print the program after each pass",
    "--mlir-timing": "time each stage",
}
_RARE_SWITCHES = {
    "--mlir-print-ir-before-all": "print the program before each pass",
    "--mlir-print-ir-after-change": "print the program only after passes that change it",
    "--mlir-pass-statistics": "say how often each rule fired",
    "--verify-roundtrip": "check that the input and the result read back as printed",
    **dict.fromkeys(
        (
            "--mlir-disable-threading",
            "--mlir-print-ir-module-scope",
            "--mlir-print-local-scope",
            "--verify-each",
        ),
        "accepted, and has no effect",
    ),
}


def _file_name(text: str) -> Path:
    if text in ("", "-"):
        raise argparse.ArgumentTypeError("must name a file")
    return Path(os.path.expanduser(text))  # the shell leaves a ~ after = as it is


class _AddPasses(argparse.Action):
    """`const` makes passes from the flag's value. All such flags fill one list, in order."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        made = self.const(value)
        options.passes = [*options.passes, *(made if isinstance(made, list) else [made])]


class _HelpHidden(argparse.Action):
    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        for action, summary in parser.full_help.items():
            action.help = summary
        parser.print_help()
        parser.exit()


class OptArguments(ArgumentParser):
    """`--help` keeps to about one screen: a flag that few people need goes through `_hide`."""

    def __init__(self, prog: str, passes: Mapping[str, Entry]) -> None:
        usage = "%(prog)s [INPUT] [passes and options] [-o OUTPUT]"
        super().__init__(prog, usage, _DESCRIPTION, _EPILOG)
        self.full_help: dict[argparse.Action, str | None] = {}
        self._bare_flags = {"--check": runners.DEFAULT, "--verify-diagnostics": "all"}
        self._bare_flags |= {f"--{name}": "" for name in passes}
        self.add_argument(
            "--help-hidden", action=_HelpHidden, nargs=0, help="show the rarer flags too"
        )
        self.add_source("INPUT", "a file; by default standard input")
        self._add_passes(passes)
        self._add_checking()
        self._add_output()
        self._add_mlir_opts_flags()

    def _hide(self, action: argparse.Action) -> None:
        self.full_help[action], action.help = action.help, argparse.SUPPRESS

    def _add_passes(self, passes: Mapping[str, Entry]) -> None:
        group = self.add_argument_group("passes, which run in the order given")
        add = partial(group.add_argument, action=_AddPasses, dest="passes", default=[])
        target = add("--target", const=make_target, metavar="TARGET", help=", ".join(TARGETS))
        self.full_help[target] = "; ".join(f"{name}: {t.summary}" for name, t in TARGETS.items())
        for name, entry in passes.items():
            make = partial(make_pass, name, passes=passes)
            flag = add(f"--{name}", const=make, metavar="", help=entry.summary.replace("%", "%%"))
            if entry.is_rare:
                self._hide(flag)
        add(
            "--pass-pipeline",
            const=partial(parse_pipeline, passes=passes),
            metavar="TEXT",
            help="such as 'builtin.module(canonicalize{max-bins=64},cse)'",
        )

    def _add_checking(self) -> None:
        group = self.add_argument_group("checking")
        group.add_argument(
            "--check",
            nargs="?",
            choices=runners.NAMES,
            metavar="=BACKEND",
            help=f"compare results before and after: {', '.join(runners.NAMES)}",
        )
        group.add_argument(
            "--check-report",
            action="store_true",
            help="list each compared tensor with its error and tolerance",
        )
        self.add_input_options(group)
        group.add_argument(
            "--remarks", action="store_true", help="say why ops were left as they are"
        )

    def _add_output(self) -> None:
        group = self.add_argument_group("output")
        group.add_argument(
            "-o", dest="output", metavar="OUTPUT", help="a file; by default standard output"
        )
        group.add_argument(
            "--calibrate",
            type=_file_name,
            metavar="FILE",
            help="first quantize a float model, on the samples in an .npy or .npz",
        )
        group.add_argument(
            "--rest",
            type=_file_name,
            metavar="FILE",
            help="the target takes a leading part, and FILE the remainder as ONNX",
        )
        group.add_argument(
            "--io-spec",
            type=_file_name,
            metavar="FILE",
            help="how to feed and read the result: JSON, or for .h a C header",
        )
        group.add_argument(
            "--emit",
            choices=formats.NAMES,
            metavar="FORMAT",
            help=f"{', '.join(formats.NAMES)}; by default by extension",
        )
        group.add_argument(
            "--tosa-syntax",
            choices=SPELLINGS,
            metavar="SPELLING",
            help=f"{', '.join(SPELLINGS)}; by default the input's",
        )

    def _add_mlir_opts_flags(self) -> None:
        add = self.add_argument_group("as in mlir-opt").add_argument
        add(
            "--verify-diagnostics",
            choices=("all", "only-expected"),
            metavar="",
            help="match diagnostics against expected-error and its kin",
        )
        for flag, summary in _EVERYDAY_SWITCHES.items():
            add(flag, action="store_true", help=summary)
        for flag, summary in _RARE_SWITCHES.items():
            self._hide(add(flag, action="store_true", help=summary))
        for moment in ("before", "after"):
            names = add(
                f"--mlir-print-ir-{moment}",
                type=lambda text: text.split(","),
                action="extend",
                default=[],
                metavar="PASS,...",
                help=f"print the program {moment} these passes",
            )
            self._hide(names)
        for flag, summary in (
            ("--mlir-elide-elementsattrs-if-larger", "leave out constants of over N elements"),
            ("--mlir-elide-resource-strings-if-larger", "leave out resources of over N characters"),
        ):
            self._hide(add(flag, type=whole_number, default=inf, metavar="N", help=summary))

    def complete(self, word: str) -> list[str]:
        """A value follows a pass only after `=`, so that the next word can be the input.

        `mlir-opt`'s switches may be written `--flag=true` or `--flag=0`.
        """
        if word in self._bare_flags:
            return [f"{word}={self._bare_flags[word]}"]
        flag, _, value = word.partition("=")
        if (flag in _EVERYDAY_SWITCHES or flag in _RARE_SWITCHES) and value.lower() in TRUTH:
            return [flag] if TRUTH[value.lower()] else []
        return super().complete(word)
