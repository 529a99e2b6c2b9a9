"""The command line of `tosa-lite-opt`."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from functools import partial
from typing import Any

from tosa_lite import formats
from tosa_lite.checking import runners
from tosa_lite.cli.common import ArgumentParser
from tosa_lite.ir.assembly import SPELLINGS
from tosa_lite.pipelines.parsing import TRUTH, make_pass, make_target, parse_pipeline
from tosa_lite.pipelines.registry import TARGETS, Entry

_DESCRIPTION = """\
Rewrites the operators that NPUs lack, in MLIR, ONNX and TOSA files.

examples:
  %(prog)s model.mlir --canonicalize
  %(prog)s model.onnx --decompose --canonicalize --check -o fixed.onnx
  %(prog)s model.onnx --target=tosa --check -o model.tosa
  %(prog)s model.onnx --target=qnn-htp --check=qnn-htp -o npu.onnx"""

_EPILOG = """\
A pass takes options as --canonicalize="roi-strategy=slice max-bins=8192",
and a target as --target="tosa roi-strategy=slice".

exit status: 0 done, 1 bad input or a failed check, 2 bad usage"""

_AS_IN_MLIR_OPT = {
    "--split-input-file": "treat each part between '// -----' lines on its own",
    "--allow-unregistered-dialect": "carry unknown ops in the generic form through",
    "--mlir-print-op-generic": "print the generic form",
    "--mlir-print-debuginfo": "print locations",
    "--mlir-print-ir-after-all": "print the program after each pass",
    "--mlir-timing": "time each stage",
}
_NOTHING_TO_DO = ("--mlir-disable-threading", "--mlir-print-local-scope", "--verify-each")


class _AddPasses(argparse.Action):
    """`const` makes passes from the flag's value. All such flags fill one list, in order."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        made = self.const(value)
        options.passes = [*options.passes, *(made if isinstance(made, list) else [made])]


class OptArguments(ArgumentParser):
    def __init__(self, prog: str, passes: Mapping[str, Entry]) -> None:
        usage = "%(prog)s [INPUT] [passes and options] [-o OUTPUT]"
        super().__init__(prog, usage, _DESCRIPTION, _EPILOG)
        self._bare_flags = {"--check": runners.DEFAULT, "--verify-diagnostics": "all"}
        self._bare_flags |= {f"--{name}": "" for name in passes}
        self.set_defaults(passes=[])
        self.add_argument(
            "source",
            nargs="?",
            default="-",
            metavar="INPUT",
            help="a file; by default standard input",
        )
        self.add_argument(
            "-o", dest="output", metavar="OUTPUT", help="a file; by default standard output"
        )
        self._add_passes(passes)

        group = self.add_argument_group("checking")
        group.add_argument(
            "--check",
            nargs="?",
            choices=runners.NAMES,
            metavar="=BACKEND",
            help=f"compare results before and after: {', '.join(runners.NAMES)}",
        )
        group.add_argument(
            "--input",
            action="append",
            metavar="FILE",
            help="your own inputs: a .npy each, or one .npz",
        )
        self.add_input_options(group)
        group.add_argument(
            "--remarks", action="store_true", help="say why ops were left as they are"
        )

        group = self.add_argument_group("output")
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

        group = self.add_argument_group("as in mlir-opt")
        group.add_argument(
            "--verify-diagnostics",
            choices=("all", "only-expected"),
            metavar="",
            help="match diagnostics against expected-error and its kin",
        )
        for flag, summary in _AS_IN_MLIR_OPT.items():
            group.add_argument(flag, action="store_true", help=summary)
        for flag in _NOTHING_TO_DO:
            group.add_argument(flag, action="store_true", help=argparse.SUPPRESS)

    def _add_passes(self, passes: Mapping[str, Entry]) -> None:
        group = self.add_argument_group("passes, which run in the order given")
        add = partial(group.add_argument, action=_AddPasses, dest="passes")
        targets = "; ".join(f"{name}: {entry.summary}" for name, entry in TARGETS.items())
        add("--target", const=make_target, metavar="TARGET", help=targets)
        for name, entry in passes.items():
            make = partial(make_pass, name, passes=passes)
            add(f"--{name}", const=make, metavar="", help=entry.summary.replace("%", "%%"))
        make_all = partial(parse_pipeline, passes=passes)
        add(
            "--pass-pipeline",
            const=make_all,
            metavar="TEXT",
            help="such as 'builtin.module(canonicalize,cse)'",
        )

    def complete(self, words: list[str]) -> list[str]:
        """A value follows a pass only after `=`, so that the next word can be the input.

        `mlir-opt`'s switches may be written `--flag=true` or `--flag=0`.
        """
        completed = []
        for word in words:
            flag, _, value = word.partition("=")
            if word in self._bare_flags:
                completed.append(f"{word}={self._bare_flags[word]}")
            elif flag not in (*_AS_IN_MLIR_OPT, *_NOTHING_TO_DO) or value.lower() not in TRUTH:
                completed.append(word)
            elif TRUTH[value.lower()]:
                completed.append(flag)
        return completed
