"""Takes one model through one target, and gives its row."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory

import numpy as np

from tools.zoo.cache import ZooError, sample_inputs
from tools.zoo.rows import Result, Row
from tools.zoo.targets import TARGETS, count_ops
from tools.zoo.trial import CommandError, Settings, Trial
from tools.zoo.variants import VARIANTS, model_path


def _error_of_one(expected: np.ndarray, got: np.ndarray) -> float:
    if expected.shape != got.shape:
        return math.inf
    is_same = (expected == got) | ((expected != expected) & (got != got))
    if is_same.all():
        return 0
    if expected.dtype.kind != "f":
        return 1 - float(is_same.mean())
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0) or 1
    largest = np.abs(expected[~is_same].astype(np.float64) - got[~is_same]).max()
    return math.inf if np.isnan(largest) else float(largest / scale)


def error_between(expected: Sequence[np.ndarray], got: Sequence[np.ndarray]) -> float:
    """The worst over the outputs.

    For floats it is the largest difference, as a share of the largest expected magnitude. For
    integers, which are classes or indices, it is the share of elements that differ.
    """
    return max(map(_error_of_one, expected, got)) if len(expected) == len(got) else math.inf


@lru_cache(maxsize=1)  # a model's targets follow one another
def _expected_outputs(name: str, model: Path, *flags: str) -> list[np.ndarray]:
    with TemporaryDirectory(prefix="tosa-lite-zoo-") as folder:
        trial = Trial(Path(folder), sample_inputs(name), Settings())
        return trial.run_onnx(model, trial.inputs, *flags)


def measure(name: str, variant: str, target_name: str, settings: Settings) -> Row:
    target = TARGETS[target_name]
    # At each step, `row.result` is what holds if the next one fails.
    row = Row(name, variant, target_name, Result.NO_MODEL)
    try:
        model = model_path(name, variant)
        expected = [] if settings.compile_only else _expected_outputs(name, model)
        with TemporaryDirectory(prefix="tosa-lite-zoo-") as folder:
            trial = Trial(Path(folder), sample_inputs(name), settings)
            program = trial.folder / f"compiled{target.suffix}"

            row.result = Result.NOT_COMPILED
            flags = *target.flags, "--print-op-stats", "-o", program
            statistics, row.cpu_seconds = trial.call(*settings.opt, model, *flags)
            row.ops = count_ops(program, statistics)
            if settings.compile_only:
                row.result = Result.COMPILED
                return row

            row.result = Result.DOES_NOT_RUN
            run = target.run(trial, program)
    except (ZooError, CommandError) as error:
        row.note = str(error)
        return row
    except TimeoutExpired:
        row.note = f"stopped after {settings.timeout:g} s"
        return row

    row.error = error_between(expected, run.outputs)
    tolerance = max(target.tolerance, VARIANTS[variant].tolerance)
    row.result = Result.MATCHES if row.error <= tolerance else Result.DIFFERS
    if run.on_cpu is not None:
        row.on_cpu = len(run.on_cpu)
        row.note = ", ".join(f"{n} {kind}" for kind, n in Counter(run.on_cpu).most_common())
    elif row.result is Result.DIFFERS:  # some networks magnify any rounding
        noise = error_between(expected, _expected_outputs(name, model, "--optimize"))
        row.note = f"ONNX Runtime's own optimizer moves it by {noise:.1e}"
    return row
