"""Tests the evaluator, the validator and the three spellings on cases from Arm's generator.

The cases cover every profile and extension, and have NaN and infinities. The columns count these:

- values agree: the evaluator's result passes Arm's checker against Arm's reference model, either
  exactly or within the specification's tolerance.
- not run: the data is block-scaled, which the evaluator declines. Of the convolutions of such
  data, only one in 16 is taken.
- same verdict: `--tosa-validate` and Arm's `tosa-opt` agree, both for TOSA 1.0 and for the draft
  with every extension.
- same text: `tosa-opt` prints the same generic form after a trip through all three spellings.
- invalid, refused: the generator's invalid programs, and those that we refuse with a position.
  Only those that can be written as text count. Arm's translator mends a `while_loop` whose
  results differ from its operands, so that kind is left out.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import tosa_lite
from tools.suites.tosa_cases import (
    LARGE,
    SMALL,
    Case,
    arm_objection,
    generate,
    generic_form,
    operator_names,
)
from tosa_lite.formats.arm_tools import ToolFailure
from tosa_lite.ir.types import type_of
from tosa_lite.passes.validation import ValidatePass
from tosa_lite.passes.validation.target import EXTENSIONS

EVERYTHING = ValidatePass(specification_version="1.1.draft", extensions=tuple(EXTENSIONS))
SUMS = "avg_pool2d.*|.*conv[23]d|matmul(_t)?|reduce_sum"
_FFT_SHAPES = ("--target-shape", "4,16,16", "2,32,32", "64,8,4", "1,1,2048")
_BLOCK_SCALED = re.compile(r"block_scaled|f[46]E\dM\d|f8E8M0|mxi8")
_BLOCK_SCALED_CONV_STEP = 16  # there are thousands, which differ in their types and cannot be run
# The translator gives a loop's results the types of its operands, which mends these programs.
_LOST_IN_TEXT = "while_loop_ERRORIF_InputListOutputListMismatch"
_COLUMNS = ("cases", "values agree", "not run", "same verdict", "same text", "invalid", "refused")


Check = Callable[[Case, str], str | None]  # from a case and its text to what is wrong


class NotRun(Exception):
    """The program has block-scaled data, which the evaluator declines."""


def wrong_values(case: Case, text: str) -> str | None:
    if _BLOCK_SCALED.search(text):
        raise NotRun
    module = tosa_lite.parse(text)
    types = map(type_of, module.body.block.last_op.args)
    inputs = [array.view(tensor.element.dtype) for array, tensor in zip(case.inputs(), types)]
    return case.objection_to(tosa_lite.evaluate(module, inputs))


def wrong_verdict(case: Case, text: str) -> str | None:
    module = tosa_lite.parse(text)
    # tosa-opt lets this operator of the draft pass as 1.0.
    is_overlooked = case.operator == "reshape_block_scaled"
    for options in (EVERYTHING,) if is_overlooked else (EVERYTHING, ValidatePass()):
        ours, theirs = options.violations(module), arm_objection(text, options)
        if bool(ours) != bool(theirs):
            verdict = ours[0].message if ours else f"accepted, against: {theirs}"
            return f"as {options.specification_version}: {verdict}"
    return None


def wrong_text(case: Case, text: str) -> str | None:
    respelled = text
    for spelling in ("quoted", "attr-dict", "keyword"):
        respelled = tosa_lite.to_text(tosa_lite.parse(respelled), syntax=spelling)
    return None if generic_form(respelled) == generic_form(text) else "the generic form changed"


def not_refused(case: Case, text: str) -> str | None:
    """The target has all that could excuse the program, save run-time constants."""
    extensions = tuple(name for name in EXTENSIONS if name != "dynamic")
    options = ValidatePass(specification_version="1.1.draft", extensions=extensions)
    try:
        problems = options.violations(tosa_lite.parse(text, name="case.mlir"))
    except tosa_lite.Error as error:
        problems = error.diagnostics
    if not problems:
        return "is accepted"
    return None if all(problem.origin for problem in problems) else "is refused without a position"


def valid_cases(folder: Path, operator: str, seed: int) -> list[Case]:
    cases = generate(folder / "small", operator, *SMALL, seed=seed)
    if re.fullmatch(SUMS, operator):
        sizes = ("--tensor-dim-range", "6,8") if operator == "conv3d" else ()
        cases += generate(folder / "large", operator, *LARGE, *sizes, seed=seed)
    elif operator.endswith("fft2d"):
        cases += generate(folder / "large", operator, *_FFT_SHAPES, seed=seed)
    many = [case for case in cases if "conv" in operator and "bs32" in case.name]
    left_out = {case.folder for index, case in enumerate(many) if index % _BLOCK_SCALED_CONV_STEP}
    return [case for case in cases if case.folder not in left_out]


def invalid_programs(folder: Path, operators: str, seed: int = 7) -> Iterator[tuple[Case, str]]:
    """Those that can be written as text."""
    options = *SMALL, "--test-type", "negative", "--maximum-tests", "1000"
    for case in generate(folder / "invalid", operators, *options, seed=seed):
        if _LOST_IN_TEXT in case.name:
            continue
        try:
            yield case, case.text(generic=True)
        except ToolFailure:
            continue


def _tally(operator: str, seed: int, failures: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()

    def record(column: str, check: Check, case: Case, text: str) -> None:
        try:
            failure = check(case, text)
        except NotRun:
            column, failure = "not run", None
        except (tosa_lite.Error, ToolFailure) as error:
            failure = str(error).partition("\n")[0]
        counts[column] += failure is None
        if failure is not None:
            failures.append(f"{case.name} ({column}): {failure}")

    with TemporaryDirectory() as scratch:
        for case in valid_cases(Path(scratch), operator, seed):
            counts["cases"] += 1
            text = case.text()
            record("values agree", wrong_values, case, text)
            record("same verdict", wrong_verdict, case, text)
            record("same text", wrong_text, case, text)
        for case, text in invalid_programs(Path(scratch), operator, seed):
            counts["invalid"] += 1
            record("refused", not_refused, case, text)
    return counts


def _row(name: str, cells: Sequence[object]) -> None:
    print(f"{name:24}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance tosa", description=__doc__)
    parser.add_argument("operators", nargs="?", default=".*", help="a regular expression")
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args(argv)
    failures: list[str] = []
    total: Counter[str] = Counter()
    _row("operator", _COLUMNS)
    for operator in operator_names():
        if re.fullmatch(arguments.operators, operator):
            counts = _tally(operator, arguments.seed, failures)
            total += counts
            _row(operator, [counts[column] for column in _COLUMNS])
    _row("all", [total[column] for column in _COLUMNS])
    print(*failures, sep="\n")
    return 1 if failures or not total["cases"] else 0
