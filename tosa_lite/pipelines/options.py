"""Reads a pass's options, such as `max-bins=64 ops=Pad,Resize supported="my ops.txt"`.

The pass's dataclass fields are the options, and their types say how the text is read.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import MISSING, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.strings import suggestion

TRUTH = {"": True, "true": True, "1": True, "false": False, "0": False}

# LLVM's options for what ours always does, or for how its own driver walks.
_WITHOUT_EFFECT = {
    "canonicalize": ("test-convergence", "top-down"),
    "inline": ("max-iterations",),
    "tosa-validate": ("strict-op-spec-alignment", "validate-function-signature"),
}
_CLOSING = {'"': '"', "'": "'", "{": "}"}
_ENCLOSED = r""""[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}"""
# A key, and perhaps a value: one that is enclosed, or a list with spaces only around its commas.
_OPTION = rf"\s*(?P<key>[^\s=]*)(?:=(?P<value>(?:{_ENCLOSED}|\s*,\s*(?![\w-]+=)|\S)*))?"
_LIST_ENTRY = rf"\s*(?:({_ENCLOSED})\s*|([^,]*))(?:,|$)"


class _Option(NamedTuple):
    field: str
    hint: Any  # without its `| None`
    is_required: bool


def configured(cls: type[ModulePass], text: str) -> ModulePass:
    options = _options_of(cls, with_hints=bool(text.strip()))
    values: dict[str, Any] = {}
    for key, written in _assignments(text, options, _WITHOUT_EFFECT.get(cls.name, ())):
        if key not in options:
            hint = suggestion(key, options) or f"; it has {', '.join(options) or 'none'}"
            raise UsageError(f"pass '{cls.name}' has no option '{key}'{hint}")
        try:
            values[options[key].field] = _converted(written, options[key].hint)
        except ValueError as error:
            raise UsageError(
                f"option '{key}' of pass '{cls.name}' {error}, not '{written}'"
            ) from None
    for key, option in options.items():
        if option.is_required and option.field not in values:
            raise UsageError(f"pass '{cls.name}' needs the option '{key}'")
    try:
        return cls(**values)
    except ValueError as error:  # how xDSL's passes refuse a value
        raise UsageError(f"pass '{cls.name}': {error}") from None


def _options_of(cls: type[ModulePass], *, with_hints: bool) -> dict[str, _Option]:
    hints = get_type_hints(cls) if with_hints else {}  # evaluating them costs start-up time
    return {
        field.name.replace("_", "-"): _Option(
            field.name,
            _without_none(hints.get(field.name)),
            is_required=field.default is MISSING and field.default_factory is MISSING,
        )
        for field in fields(cls)
        if field.init
    }


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(choice for choice in get_args(hint) if choice is not NoneType)
    return hint


def _assignments(
    text: str, options: dict[str, _Option], ignored: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each key with its value's text. Free text goes on over spaces, up to the next option."""

    def key_of(word: re.Match[str]) -> str:
        return word["key"].replace("_", "-")

    def is_plain_word(word: re.Match[str]) -> bool:
        return word["value"] is None and key_of(word) not in (*options, *ignored)

    words = [word for word in re.finditer(_OPTION, text) if word[0].strip()]
    while words:
        word = words.pop(0)
        key, value = key_of(word), word["value"] or ""
        is_free_text = key in options and options[key].hint in (str, Path)
        if is_free_text and value and value[0] not in _CLOSING:
            while words and is_plain_word(words[0]):
                value += words.pop(0)[0]
        if key not in ignored:
            yield key, value


def _unquoted(text: str) -> str:
    if text[:1] not in _CLOSING:
        return text
    if len(text) == 1 or text[-1] != _CLOSING[text[0]]:
        raise ValueError(f"must end with {_CLOSING[text[0]]} as it starts with {text[0]}")
    return text[1:-1]


def _converted(written: str, hint: Any) -> Any:
    if get_origin(hint) is tuple:
        is_enclosed_whole = re.fullmatch(_ENCLOSED, written) is not None
        entries = re.findall(_LIST_ENTRY, written[1:-1] if is_enclosed_whole else written)
        texts = (enclosed or bare.strip() for enclosed, bare in entries)
        return tuple(_converted(text, get_args(hint)[0]) for text in texts if text)
    text = _unquoted(written)
    if get_origin(hint) is Literal:
        choices = {str(choice).lower(): choice for choice in get_args(hint)}
        if text.lower() not in choices:
            raise ValueError(f"must be one of {', '.join(map(str, get_args(hint)))}")
        return choices[text.lower()]
    if hint is bool:
        if text.lower() not in TRUTH:
            raise ValueError("must be true or false")
        return TRUTH[text.lower()]
    if hint is int and not re.fullmatch("[0-9]{1,30}", text):
        raise ValueError("must be a whole number that is not negative")
    if hint is Path:
        return _path(text)
    try:
        return hint(text)
    except ValueError:
        raise ValueError(f"must be a {hint.__name__}") from None


def _path(text: str) -> Path:
    if not text:
        raise ValueError("must name a file")
    return Path(os.path.expanduser(text))  # the shell leaves a ~ inside quotes as it is
