"""Runs the commands behind some of the figures, and writes their sections of docs/figures.md."""

from __future__ import annotations

import argparse
import ast
import os
import platform
import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "figures.md"
_FOLDERS = {"conformance": "suites", "bench": "benchmarks"}
_PACKAGES = "xdsl", "onnx", "onnxruntime", "onnxruntime-qnn", "tosa-tools", "ethos-u-vela"
_INTRODUCTION = """# Figures

`tools/figures NAME` runs a section's command and writes what it prints here. Times are CPU times on a
shared machine, so trust their ratios and not their last digits. Cycles are Vela's estimates, and QNN's
results are from the emulator: nothing ran on an NPU.
"""  # noqa: E501


class Figure(NamedTuple):
    """Its method is the docstring of the command's module."""

    title: str
    command: str  # below tools/
    lines: str = ""  # a regular expression for those of the output to keep; by default all


_TOTALS = r"^(operator|total)\b"
FIGURES = {
    "zoo": Figure("The zoo", "conformance zoo --timeout 300"),
    "compiler": Figure("Compile time", "bench compiler"),
    "compiler_onnx": Figure("Compile time from ONNX", "bench compiler_onnx"),
    "planted_faults": Figure("Planted faults", "conformance planted_faults"),
    "planted_faults_ethos_u": Figure(
        "Planted faults in the integer forms",
        "conformance planted_faults --pipeline target=ethos-u85 --variants int8"
        " --models ds_cnn_keywords espcn pspnet",
    ),
    "onnx_nodes": Figure("ONNX's node tests", "conformance onnx_nodes", _TOTALS),
    "onnx_random": Figure("Random nodes", "conformance onnx_random"),
    "onnx_lists": Figure("Random nodes on lists of operators", "conformance onnx_lists"),
    "onnx_models": Figure("The onnx package's CNNs", "conformance onnx_models"),
    "onnx_round_trip": Figure("Import and export", "conformance onnx_round_trip"),
    "onnx_large": Figure("A model of over 2 GB", "bench onnx_large"),
    "tosa": Figure("Arm's generated cases", "conformance tosa", r"^(operator|all)\b"),
    "random_lowerings": Figure("Random pools and scatters", "conformance lowerings"),
    "lowerings": Figure("Lowerings in ONNX Runtime", "bench lowerings"),
    "roi_pool": Figure("MaxRoiPool in ONNX Runtime", "bench roi_pool"),
    "evaluator": Figure("The evaluator", "bench evaluator"),
    "ethos_u": Figure("Cycles on Ethos-U", "bench ethos_u"),
    "ethos_u_models": Figure("Whole models on Ethos-U", "conformance ethos_u"),
    "vela": Figure("Pools and scatters in Vela", "bench vela"),
    "calibration": Figure("Calibration", "conformance calibration"),
    "qnn_zoo": Figure("The zoo on the HTP", "conformance qnn_zoo"),
    "qnn_cases": Figure("Pools, scatters and node tests on the HTP", "conformance qnn"),
    "qnn_graphs": Figure("Random graphs on the HTP", "conformance qnn_graphs"),
    "qnn": Figure("MaxRoiPool on the HTP", "bench qnn"),
}


def measured(name: str, figure: Figure, options: list[str]) -> str:
    """The figure's section. What the command prints is shown as it comes."""
    tool, module, *arguments = words = [*shlex.split(figure.command), *options]
    command = [str(ROOT / "tools" / tool), module, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        lines = []
        for line in process.stdout:
            print(line, end="", flush=True)
            if not line.startswith("## ") and re.search(figure.lines, line):
                lines.append(line.rstrip())
    source = ROOT / "tools" / _FOLDERS[tool] / f"{module}.py"
    method = ast.get_docstring(ast.parse(source.read_text()))
    failure = " It reported a failure." if process.returncode else ""
    origin = f"`tools/figures {name}` ran `tools/{shlex.join(words)}`.{failure}"
    output = "\n".join(lines).strip("\n")
    return f"## {figure.title}\n\n{method}\n\n{origin}\n\n```text\n{output}\n```\n"


def machine() -> str:
    """Of the latest measurement."""
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = processor[1] if processor else platform.machine()
    versions = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    return (
        f"Measured on {os.cpu_count()} cores of an {model}, "
        f"with Python {platform.python_version()},\n{versions}.\n"
    )


def write(figure: Figure, section: str) -> None:
    """The other sections stay as they are."""
    _, *old = re.split(r"\n(?=## )", PAGE.read_text() if PAGE.exists() else "")
    sections = {text.partition("\n")[0].removeprefix("## "): text for text in old}
    sections[figure.title] = section
    ordered = [sections[each.title] for each in FIGURES.values() if each.title in sections]
    PAGE.write_text("\n".join([_INTRODUCTION, machine(), *ordered]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/figures", description=__doc__)
    parser.add_argument("name", choices=FIGURES)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="more for the command")
    given = parser.parse_args(sys.argv[1:])
    write(FIGURES[given.name], measured(given.name, FIGURES[given.name], given.options))


if __name__ == "__main__":
    main()
