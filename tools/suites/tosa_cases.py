"""Programs from Arm's test generator, and the verdicts of Arm's own tools."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tosa_lite.checking.runners.arm import to_stored
from tosa_lite.formats.arm_tools import ToolFailure, package_folder, run_tool
from tosa_lite.numerics import Array
from tosa_lite.passes.validation import ValidatePass

SMALL = ("--tensor-dim-range", "2,7")
# The generator silently leaves out float sums with fewer than 1,000 results.
LARGE = ("--tensor-dim-range", "11,17", "--no-special-tests", "--conv-kernel", "2,3", "2,1,2")
LARGE += ("--target-dtype", "fp32", "fp16", "bf16", "fp8e4m3", "fp8e5m2")


class Case(NamedTuple):
    folder: Path
    description: dict[str, Any]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def operator(self) -> str:
        return self.description["test_details"]["operator"].lower()

    def text(self, *, generic: bool = False) -> str:
        """Unverified, so that invalid programs can be written too. Raises `ToolFailure`."""
        return run_tool(
            "tosa-opt",
            "--tosa-deserialize=tosa-flatbuffer-filename=test.tosa",
            "--verify-each=false",
            *["--mlir-print-op-generic"] * generic,
            folder=self.folder,
            stdin=b"func.func @main() {return}",
        ).decode()

    def inputs(self) -> list[Array]:
        return [np.load(self.folder / name) for name in self.description["ifm_file"]]

    def objection_to(self, outputs: Sequence[Array]) -> str | None:
        """Arm's model gives the reference, and Arm's checker applies the specification's bounds."""
        compliance = self.description.get("meta", {}).get("compliance")
        precise = f"--precise_mode={int(compliance is not None)}"
        run_tool("tosa_reference_model", "--test_desc=desc.json", precise, folder=self.folder)
        names, references = self.description["ofm_name"], self.description["ofm_file"]
        for name, reference, output in zip(names, references, outputs, strict=True):
            if compliance is None:
                expected = np.load(self.folder / reference)
                if expected.shape != output.shape or expected.tobytes() != output.tobytes():
                    return f"{name} differs"
                continue
            np.save(self.folder / "ours.npy", to_stored(output))
            arguments = [
                "--test_desc=desc.json",
                f"--ofm_name={name}",
                "--imp_result_file=ours.npy",
            ]
            arguments.append(f"--ref_result_file={reference}")
            if self.description["test_requirements"].get("bounds_file_required"):
                arguments.append(f"--bnd_result_file=bounds_{reference}")
            try:
                run_tool("tosa_verify", *arguments, folder=self.folder)
            except ToolFailure as failure:
                return f"{name} is out of tolerance: {failure}"
        return None


def generate(folder: Path, operators: str, *options: str, seed: int = 7) -> list[Case]:
    """`operators` is a regular expression. Negative runs may crash part-way; what exists counts."""
    library = package_folder() / "tosa_reference_model" / "libtosa_reference_generate_lib.so"
    command = [sys.executable, "-m", "tosa_tools.generator.tosa_verif_build_tests"]
    command += ["-o", str(folder), "--generate-lib-path", str(library), "--seed", str(seed)]
    command += ["--filter", f"({operators})$", "--fp-values-range=-2.0,2.0"]
    command += ["--max-resize-output-dim", "64", "--max-batch-size", "2"]
    command += ["--test-selection-criteria", "default", "--maximum-tests", "1", *options]
    subprocess.run(command, check="negative" not in options, capture_output=True)
    files = sorted(folder.glob("*/*/desc.json"))
    return [Case(file.parent, json.loads(file.read_text())) for file in files]


def operator_names() -> list[str]:
    command = [sys.executable, "-m", "tosa_tools.generator.tosa_verif_build_tests"]
    done = subprocess.run([*command, "--list-operators"], check=True, capture_output=True)
    return done.stdout.decode().split()


def generic_form(text: str) -> str:
    """As Arm's `tosa-opt` prints it."""
    return run_tool("tosa-opt", "--mlir-print-op-generic", stdin=text.encode()).decode()


def validation_flags(options: ValidatePass) -> list[str]:
    """What makes `tosa-opt` validate for the same target."""
    env = options.target_env()
    target = f"specification_version={env.specification_version} level={env.level}"
    target += f" profiles={','.join(env.profiles)}"
    target += f" extensions={','.join(env.extensions)}" if env.extensions else ""
    return [f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment"]


def arm_objection(text: str, options: ValidatePass | None = None) -> str | None:
    """Why `tosa-opt` finds generic or keyword text invalid; by default as TOSA 1.0 at level 8K."""
    try:
        run_tool("tosa-opt", *validation_flags(options or ValidatePass()), stdin=text.encode())
    except ToolFailure as failure:
        return str(failure)
    return None
