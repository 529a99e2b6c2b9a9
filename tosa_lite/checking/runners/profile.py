"""What `--check` must know of a backend. A runner states it as `PROFILE`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import Diagnostic
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import Element

# Runs the named function of a module on each set of inputs. Raises `EvaluationError`.
RunEach = Callable[[ModuleOp, Sequence[Sequence[Array]], str], list[list[Array]]]
# The elements of an op's first result that a backend is known to compute otherwise, if any, given
# the values so far.
OpenElements = Callable[[Operation, Mapping[SSAValue, Array]], Array | None]


class Slack(NamedTuple):
    """What a backend adds. It depends on the original's ops alone."""

    precision: Element | None = None  # in which it holds every float
    of_largest: float = 0.0  # of a computed tensor's largest value
    steps: Mapping[int, int] = {}  # by the bits of a quantized number that is rounded
    steps_after_sum: Mapping[int, int] = {}  # likewise, if a sum lies before it


class Profile(NamedTuple):
    slack: Slack | None = None
    takes_special_values: bool = True
    fuses: bool = False  # so a program may act otherwise once its inner tensors are outputs
    # Whether a tensor would be computed otherwise, or come out rounded, if it were an output.
    hides: Callable[[SSAValue], bool] = lambda value: False
    leaves_open: OpenElements | None = None
    # Past this share of a tensor's range, an error fails even if the original has it here too.
    gross_error: float = 0.1
    run_each: RunEach | None = None  # for a backend that is slow to prepare a program
    run_original: RunEach | None = None  # to learn the backend's own error; by default `run_each`
    # What the backend made of the original and of the result, given the function's name.
    remarks: Callable[[ModuleOp, ModuleOp, str], Sequence[Diagnostic]] | None = None
    # For a backend that follows the passes' options, or remembers its runs: the profile to use.
    for_passes: Callable[[Sequence[ModulePass]], Profile] | None = None
