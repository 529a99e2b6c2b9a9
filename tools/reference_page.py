"""Makes docs/reference.md from the code's own declarations and docstrings."""

import inspect
import pkgutil
from dataclasses import MISSING, fields
from importlib import import_module
from itertools import groupby
from pathlib import Path

from tosa_lite.dialects import qnn, tosa
from tosa_lite.ir.fields import REQUIRED
from tosa_lite.lowering.spelling import Spelling
from tosa_lite.operators import dialect as lite
from tosa_lite.pipelines.registry import PASSES, TARGETS
from tosa_lite.rewriting import rules_in

RULE_PACKAGES = {
    "passes.canonicalize": "`--canonicalize`",
    "operators": "`--decompose` and the targets; `--canonicalize` for pools of constant geometry",
    "targets.onnx.remedies": "`--target=onnx` and `--decompose=ops=...`",
    "quantization": "Quantization",
    "passes.legalize": "`--tosa-legalize-types`",
}


def summary(thing: object) -> str:
    first_paragraph = inspect.cleandoc(thing.__doc__ or "").split("\n\n")[0]
    return " ".join(first_paragraph.split())


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def default(value: object) -> str:
    text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
    return text.lower() if isinstance(value, bool) else text


def attribute_cell(name: str, value: object) -> str:
    if value is REQUIRED:
        return name
    return f"{name} [{'optional' if value in (None, ()) else default(value)}]"


def op_row(op: type) -> list[str]:
    def slots(each: tuple) -> str:
        return ", ".join(slot.name + "..." * slot.variadic for slot in each)

    attributes = [attribute_cell(name, field.default) for name, field in op.FIELDS.items()]
    signature = f"{slots(op.OPERANDS)} → {slots(op.RESULTS)}".strip()
    return [f"`{op.name}`", signature, ", ".join(attributes), summary(op).replace("*", "\\*")]


def pass_rows() -> list[list[str]]:
    entries = {f"--{name}": entry for name, entry in PASSES.items()}
    entries |= {f"--target={name}": entry for name, entry in TARGETS.items()}
    rows = []
    for flag, entry in entries.items():
        options = (
            f"`{f.name.replace('_', '-')}`"
            + ("" if f.default in (None, MISSING) else f" [{default(f.default)}]")
            for f in fields(entry.load())
        )
        rows.append([f"`{flag}`", summary(entry.load()), ", ".join(options)])
    return rows


def rule_rows(package: str) -> list[list[str]]:
    root = import_module(f"tosa_lite.{package}")
    modules = pkgutil.walk_packages(root.__path__, f"{root.__name__}.")
    rules = rules_in(root, *(import_module(module.name) for module in modules))
    if package == "operators":  # a spelling only names ONNX's node
        rules = [rule for rule in rules if not isinstance(rule, Spelling)]
    return [
        [module.rpartition(".")[2], f"`{rule.name}`", summary(rule).replace("*", "\\*")]
        for module, group in groupby(rules, lambda rule: rule.function.__module__)
        for rule in group
    ]


def page() -> str:
    parts = [
        "# Reference",
        "This page lists every pass, op and rule. `tools/reference` writes it from the code.\n"
        "Default values are in brackets, and `...` marks a variadic operand or result.",
        "## Passes",
    ]
    parts.append(table(["Flag", "Does", "Options"], pass_rows()))
    for dialect in (lite.TOSA_LITE, tosa.TOSA, qnn.QNN):
        parts.append(f"## The `{dialect.name}` dialect")
        header = ["Op", "Operands → results", "Attributes", "Meaning"]
        parts.append(table(header, [op_row(op) for op in dialect.operations]))

    parts.append("## Rules")
    for package, title in RULE_PACKAGES.items():
        parts += [f"### {title}", table(["Theme", "Rule", "Equation"], rule_rows(package))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "reference.md").write_text(page())
