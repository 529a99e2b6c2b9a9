"""`tosa-lite-run`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tosa_lite.checking import runners
from tosa_lite.checking.trials import first_trial
from tosa_lite.cli.arguments import ArgumentParser
from tosa_lite.cli.arrays import as_npz, load_inputs
from tosa_lite.cli.common import DONE, exit_status, read_input, show, write_output
from tosa_lite.cli.progress import Progress
from tosa_lite.evaluation.signature import entry_function, output_names
from tosa_lite.formats import MAIN_FILE
from tosa_lite.formats.files import write_files
from tosa_lite.formats.reading import read_module
from tosa_lite.ir.diagnostics import UsageError, reporting_to
from tosa_lite.ir.strings import printable
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import is_float_array

_PROG = "tosa-lite-run"
_SHOWN_ELEMENTS = 8


def _arguments() -> ArgumentParser:
    parser = ArgumentParser(
        _PROG,
        "%(prog)s PROGRAM [--input FILE ...] [options] [-o outputs.npz]",
        "Runs an MLIR, ONNX or TOSA program, on seeded inputs unless some are given.",
        "exit status: 0 done, 1 bad input, 2 bad usage",
    )
    parser.add_source("PROGRAM", "a file, or - for standard input")
    parser.add_argument(
        "--backend",
        choices=runners.NAMES,
        default=runners.DEFAULT,
        metavar="NAME",
        help=", ".join(runners.NAMES),
    )
    parser.add_input_options(parser)
    parser.add_argument("-o", dest="output", metavar="FILE", help="save out0, out1, ... as an .npz")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status(_PROG, lambda: _run(sys.argv[1:] if argv is None else argv))


def _run(argv: Sequence[str]) -> int:
    options = _arguments().parse(argv)
    if options.source is None:
        raise UsageError("name the PROGRAM to run")
    backend = runners.backend(options.backend)
    with (
        Progress(_PROG) as progress,
        reporting_to(lambda d: None if d.on_request else show(d, _PROG)),
    ):
        with progress.stage("reading"):
            module = read_module(*read_input(options.source), None, dict(options.input_shape))
        function = entry_function(module, options.function)

        def run(inputs: Sequence[Array]) -> list[Array]:
            return backend.run(module, inputs, function.sym_name.data)

        with progress.stage("running"):
            if options.input:
                outputs: Sequence[Array] = run(load_inputs(options.input, function))
            else:
                outputs = first_trial(function, run, options.seed).outputs
    if options.output == "-":
        write_output([as_npz(outputs)])
    elif options.output is not None:
        write_files(Path(options.output), {MAIN_FILE: [as_npz(outputs)]})
    else:
        for index, (name, output) in enumerate(zip(output_names(function), outputs)):
            label = f"out{index}" + (f" ({printable(name)})" if name else "")
            write_output([f"{label}: {_summary(output)}\n".encode()])
    return DONE


def _summary(array: Array) -> str:
    if not isinstance(array, np.ndarray):
        return "absent" if array is None else f"a {type(array).__name__} of {len(array)}"
    shown = ", ".join(printable(str(value)) for value in array.flat[:_SHOWN_ELEMENTS])
    more = ", ..." if array.size > _SHOWN_ELEMENTS else ""
    parts = [f"{array.dtype.name}{list(array.shape)}"]
    if array.dtype.kind not in "OSUc":
        numbers = array.astype(np.float64)
        nans = np.isnan(numbers)
        if (known := numbers[~nans]).size:
            with np.errstate(all="ignore"):
                parts.append(
                    f"min {known.min():.6g}, max {known.max():.6g}, mean {known.mean():.6g}"
                )
        if is_float_array(array) and nans.any():
            parts.append(f"{nans.sum()} NaN")
    return f"{', '.join(parts)}: [{shown}{more}]"
