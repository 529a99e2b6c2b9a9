"""Compiles the lowerings of every `tosa_lite` operator with IREE, runs them and compares values.

The programs are the ops of static shape in `tests/filecheck/operators`, compared with each
operator's own meaning, and the random cases of `tools/conformance lowerings`, compared with plain
loops. Integers and exact operators must be equal, and an example that rounds may be off by 8
epsilons of its largest result. An operator fails unless IREE runs at least one of its examples.

Two faults of IREE's have columns of their own. A case is "right if finite" if it is right once its
infinities are made finite. It is "right by detour" if IREE's code generator fails on it, and it is
right with `--iree-llvmcpu-disable-distribution` or on the VMVX backend.

The first run installs IREE in `~/.cache/tosa-lite`.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import partial

import ml_dtypes
import numpy as np
from xdsl.dialects.builtin import ModuleOp

import tosa_lite
from tools.environments import InstallError
from tools.suites.iree_runner import DETOURS, NATIVE, Flags, IreeFailure, run_on_iree
from tools.suites.lowering_cases import KINDS, Case, random_case
from tools.suites.lowering_oracles import by_loop
from tools.suites.lowerings import assert_equal
from tools.suites.operator_examples import FOLDER, Example, examples
from tosa_lite.checking.trials import first_trial
from tosa_lite.dialects import tosa
from tosa_lite.evaluation import entry_function
from tosa_lite.ir.effects import Effect
from tosa_lite.numerics.elements import is_float_array

_SEEDS = range(3)  # of each example's inputs
_EPSILONS = 8  # by which an operator that rounds may be off, relative to its largest result
_START_FROM_A_FINITE_NUMBER = tosa.MaxPool2d, tosa.ReduceMax, tosa.ReduceMin


class Outcome(Enum):
    RIGHT = "right"
    # LLVM starts a maximum from the lowest finite number, so it never gives -inf; minima likewise.
    RIGHT_IF_FINITE = "right if finite"
    RIGHT_BY_DETOUR = "right by detour"
    NOT_LOWERED = "not lowered"  # an example of what the lowerings decline
    WRONG = "wrong"


def check_example(example: Example, flags: Flags) -> Outcome:
    """Raises AssertionError or `IreeFailure` on a fault."""
    original, lowered = example.module, example.module.clone()
    try:
        tosa_lite.optimize(lowered, "target=tosa")
    except tosa_lite.VerifyError:
        return Outcome.NOT_LOWERED
    function = entry_function(original)
    run = partial(tosa_lite.evaluate, original)
    trials = [first_trial(function, run, seed).inputs for seed in _SEEDS]
    operator = function.body.block.last_op.prev_op
    for inputs, outputs in zip(trials, run_on_iree(lowered, trials, flags)):
        for actual, wanted in zip(outputs, run(inputs), strict=True):
            assert_close(actual, wanted, is_exact=operator.effect < Effect.ROUNDS)
    return Outcome.RIGHT


def assert_close(actual: np.ndarray, wanted: np.ndarray, *, is_exact: bool) -> None:
    assert actual.shape == wanted.shape, f"has shape {actual.shape} instead of {wanted.shape}"
    if not is_float_array(wanted):
        same_width = actual.itemsize == wanted.itemsize  # TOSA has no unsigned types
        np.testing.assert_array_equal(actual.view(wanted.dtype) if same_width else actual, wanted)
        return
    wanted = wanted.astype(actual.dtype).astype(np.float64)  # f64 is narrowed
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    room = 0 if is_exact else _EPSILONS * float(ml_dtypes.finfo(actual.dtype).eps) * largest
    np.testing.assert_allclose(actual.astype(np.float64), wanted, rtol=0, atol=room)


def check_case(case: Case, flags: Flags) -> Outcome:
    """Raises AssertionError or `IreeFailure` on a fault."""
    module = tosa_lite.parse(case.text(by_loop(case)))
    tosa_lite.optimize(module, f"decompose{{{case.options}}},target=tosa")
    finite = replace(case, operands=[_without_infinities(x) for x in case.operands])
    outputs, finite_outputs = run_on_iree(module, [case.inputs, finite.inputs], flags)
    try:
        _assert_as_by_loop(case, outputs)
    except AssertionError:
        if not _loses_infinities(module):
            raise
        _assert_as_by_loop(finite, finite_outputs)
        return Outcome.RIGHT_IF_FINITE
    return Outcome.RIGHT


def _without_infinities(x: np.ndarray) -> np.ndarray:
    return np.nan_to_num(x, nan=np.nan) if is_float_array(x) else x


def _loses_infinities(module: ModuleOp) -> bool:
    return any(isinstance(op, _START_FROM_A_FINITE_NUMBER) for op in module.walk())


def _assert_as_by_loop(case: Case, outputs: list[np.ndarray]) -> None:
    wanted = by_loop(case)
    assert_equal(case, [outputs[0].view(wanted[0].dtype), *outputs[1:]], wanted, "on IREE")


Checks = dict[str, Callable[[Flags], Outcome]]  # by what a fault's report calls each


def _rows(arguments: argparse.Namespace) -> Iterator[tuple[str, Checks]]:
    for name, each in examples().items():
        yield name, {example.place: partial(check_example, example) for example in each}
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    for kind in KINDS if seeds else ():
        cases = {f"{kind} --seed {seed} --count 1": random_case(kind, seed) for seed in seeds}
        yield kind, {label: partial(check_case, case) for label, case in cases.items()}


def _outcome(check: Callable[[Flags], Outcome]) -> Outcome:
    """Wrong values get no second try."""
    try:
        return check(NATIVE)
    except IreeFailure:
        for flags in DETOURS:
            with suppress(IreeFailure):
                check(flags)
                return Outcome.RIGHT_BY_DETOUR
        raise


def _run_row(name: str, checks: Checks) -> list[str]:
    """Prints the row, and returns its faults."""
    counts: Counter[Outcome] = Counter()
    faults = []
    for label, check in checks.items():
        try:
            counts[_outcome(check)] += 1
        except (AssertionError, IreeFailure, tosa_lite.Error) as fault:
            counts[Outcome.WRONG] += 1
            faults.append(f"{label}: {fault}")
    if counts.keys() <= {Outcome.NOT_LOWERED}:
        faults.append(f"{name} has no example of static shape in {FOLDER} that is lowered")
    cells = (f"{counts[outcome]:{len(outcome.value)}}" for outcome in Outcome)
    print(f"{name:36}", *cells, sep="  ", flush=True)
    return faults


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="tools/conformance iree", description=__doc__)
    parser.add_argument("names", nargs="?", default=".*", help="a pattern over the rows' names")
    parser.add_argument("--count", type=int, default=10, help="random configurations of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the first configuration")
    arguments = parser.parse_args(argv)
    rows = [row for row in _rows(arguments) if re.fullmatch(arguments.names, row[0])]
    if not rows:
        parser.error("that selects no operator")
    print(f"{'operator, or kind of configuration':36}", *(each.value for each in Outcome), sep="  ")
    try:
        faults = [fault for name, checks in rows for fault in _run_row(name, checks)]
    except InstallError as error:
        faults = [str(error)]
    print(*faults, sep="\n")
    return 1 if faults else 0
