"""Reads pipelines such as `builtin.module(canonicalize{max-bins=64},cse)`, and passes' options."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.pipelines.registry import PASSES, TARGETS, Entry

_ANCHORS = ("builtin.module", "func.func", "any")  # every pass here works on the whole module
TRUTH = {"": True, "true": True, "1": True, "false": False, "0": False}
# LLVM's options for what ours always does, or for how its own driver walks.
_WITHOUT_EFFECT = {
    "canonicalize": ("test-convergence", "top-down"),
    "tosa-validate": ("strict-op-spec-alignment",),
}
_ITEM = r"\s*([\w.=-]+)\s*(?:(\()|\{((?:[^{}]|\{[^{}]*\})*)\})?\s*"


def suggestion(word: str, choices: Iterable[str], prefix: str = "") -> str:
    from difflib import get_close_matches

    return "".join(
        f"; did you mean '{prefix}{c}'?" for c in get_close_matches(word, list(choices), 1)
    )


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
    if name not in passes:
        raise UsageError(f"unknown pass '{name}'{suggestion(name, passes)}")
    return _configured(passes[name].load(), options)


def make_target(text: str) -> ModulePass:
    """From `tosa`, or `tosa key=value ...`."""
    name, _, options = text.strip().partition(" ")
    if name not in TARGETS:
        raise UsageError(f"unknown target '{name}': choose from {', '.join(TARGETS)}")
    return _configured(TARGETS[name].load(), options)


def steps_of(passes: Iterable[ModulePass]) -> list[ModulePass]:
    """Opens up the pipelines among the passes, so that each step is timed and blamed on its own."""
    return [step for each in passes for step in getattr(each, "steps", lambda p=each: [p])()]


def _configured(cls: type[ModulePass], options: str) -> ModulePass:
    values: dict[str, Any] = {}
    known = {field.name.replace("_", "-"): field.name for field in fields(cls) if field.init}
    for option in options.split():
        key, _, text = option.partition("=")
        key = key.replace("_", "-")
        if key in _WITHOUT_EFFECT.get(cls.name, ()):
            continue
        if key not in known:
            hint = suggestion(key, known) or f"; it has {', '.join(known) or 'none'}"
            raise UsageError(f"pass '{cls.name}' has no option '{key}'{hint}")
        try:
            values[known[key]] = _converted(text.strip("\"'{}"), get_type_hints(cls)[known[key]])
        except ValueError as error:
            raise UsageError(f"option '{key}' of pass '{cls.name}' {error}, not '{text}'") from None
    try:
        return cls(**values)
    except (TypeError, ValueError) as error:
        raise UsageError(f"pass '{cls.name}': {error}") from None


def _converted(text: str, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _converted(text, next(a for a in arguments if a is not NoneType))
    if origin is tuple:
        return tuple(_converted(part, arguments[0]) for part in text.split(",") if part)
    if origin is Literal:
        choices = {str(choice).lower(): choice for choice in arguments}
        if text.lower() not in choices:
            raise ValueError(f"must be one of {', '.join(map(str, arguments))}")
        return choices[text.lower()]
    if hint is bool:
        if text.lower() not in TRUTH:
            raise ValueError("must be true or false")
        return TRUTH[text.lower()]
    if hint is int and not re.fullmatch("[0-9]{1,30}", text):
        raise ValueError("must be a whole number that is not negative")
    return hint(text)
