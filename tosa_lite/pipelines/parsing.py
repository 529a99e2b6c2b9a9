"""Reads pipelines such as `builtin.module(canonicalize{max-bins=64},cse)`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.strings import suggestion
from tosa_lite.ir.usage import expect
from tosa_lite.pipelines.options import configured
from tosa_lite.pipelines.registry import PASSES, TARGETS, Entry

_ANCHORS = ("builtin.module", "func.func", "any")  # every pass here works on the whole module
_OPTIONS = r"""(?:="[^"]*"|='[^']*'|[^{}]|\{[^{}]*\})*+"""  # a quoted value may hold a brace
_ITEM = rf"\s*([\w.=-]+)\s*(?:(\()|\{{({_OPTIONS})\}})?\s*"


def parse_pipeline(text: str, passes: Mapping[str, Entry] = PASSES) -> list[ModulePass]:
    """A target is written `target=tosa`."""
    found, pos, depth = [], 0, 0
    while text[pos:].strip():
        item = re.compile(_ITEM).match(text, pos)
        if item is not None:
            name, opens, options = item.groups()
            pos = item.end()
            if opens and name in _ANCHORS:
                depth += 1
                continue
            if opens:
                raise UsageError(
                    f"a pipeline can nest only under {', '.join(_ANCHORS)}, not '{name}'"
                )
            if name.startswith("target="):
                found.append(make_target(f"{name.removeprefix('target=')} {options or ''}"))
            else:
                found.append(make_pass(name, options or "", passes))
        ending = re.compile(r"((?:\s*\))*)\s*(?:,|$)").match(text, pos)
        if ending is None or ending[1].count(")") > depth or ending.end() == pos < len(text):
            raise UsageError(f"cannot read the pipeline '{text}' at '{text[pos:]}'")
        pos, depth = ending.end(), depth - ending[1].count(")")
    if depth:
        raise UsageError(f"the pipeline '{text}' lacks a ')'")
    return found


def make_pass(name: str, options: str = "", passes: Mapping[str, Entry] = PASSES) -> ModulePass:
    expect("name", name, str, "a pass's name")
    expect("options", options, str, 'text such as "max-bins=64"')
    if name not in passes:
        raise UsageError(f"unknown pass '{name}'{suggestion(name, passes)}")
    return configured(passes[name].load(), options)


def make_target(text: str) -> ModulePass:
    """From `tosa`, or `tosa key=value ...`."""
    name, *options = text.split(maxsplit=1) or [""]
    if name not in TARGETS:
        raise UsageError(f"unknown target '{name}': choose from {', '.join(TARGETS)}")
    return configured(TARGETS[name].load(), "".join(options))


def is_target(each: ModulePass) -> bool:
    return any(isinstance(each, entry.load()) for entry in TARGETS.values())


def without_fallback(passes: Iterable[ModulePass]) -> list[ModulePass]:
    """For `--rest`: a target that would only warn of what it does not take now fails on it."""
    strict: dict[str, Any] = {"fallback": "error"}
    return [replace(each, **strict) if hasattr(each, "fallback") else each for each in passes]


def steps_of(passes: Iterable[ModulePass]) -> list[ModulePass]:
    """Opens up the pipelines among the passes, so that each step is timed and blamed on its own."""
    steps: list[ModulePass] = []
    for each in passes:
        steps += each.steps() if hasattr(each, "steps") else [each]
    return steps
