"""Which ONNX operators a model may use, and the file that lists them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tosa_lite.dialects.onnx.operators import IMPURE, PURE, SAME_AS_ONNX
from tosa_lite.from_onnx.node import CONVERTERS
from tosa_lite.ir.diagnostics import Diagnostic, ParseError
from tosa_lite.ir.locations import Origin, Source
from tosa_lite.ir.strings import suggestion
from tosa_lite.lowering.converters import operator_name
from tosa_lite.syntax.source import as_utf8, refusal

_OWN_OPERATORS = PURE | IMPURE
# The spaces and the punctuation of a list in CSV, JSON or Markdown, or pasted from a data sheet.
_SEPARATORS = r"""\s#,;|"'`*\[\]{}\ufeff\u200b\u2018\u2019\u201c\u201d"""
_BULLETS = r"+\-\u00b7\u2013\u2014\u2022\u25aa\u25e6"  # a domain's name may hold a hyphen
_COMMENT_OR_WORD = rf"#.*|(?P<word>[^{_SEPARATORS}{_BULLETS}][^{_SEPARATORS}]*)"
_OWN_DOMAIN = r"^(ai\.)?onnx\.(?=\w+$)"


class Vocabulary(NamedTuple):
    """The operators that `names` has, or all but those. Another domain's is `domain.Operator`."""

    names: frozenset[str]
    is_exclusion: bool = False

    def allows(self, op_type: str, domain: str = "") -> bool:
        """A list names ONNX's own Gelu by that word, and not ONNX Runtime's too."""
        is_same = (domain, op_type) in SAME_AS_ONNX
        needs_domain = domain and op_type in _OWN_OPERATORS and not (is_same or self.is_exclusion)
        is_named = operator_name(domain, op_type) in self.names
        is_named |= op_type in self.names and not needs_domain
        return is_named != self.is_exclusion

    def with_operators(self, op_types: Iterable[str]) -> Vocabulary:
        change = self.names.difference if self.is_exclusion else self.names.union
        return self._replace(names=change(op_types))


def understood_operators() -> set[str]:
    """With and without their domains."""
    return {*CONVERTERS, *(name.rpartition(".")[2] for name in CONVERTERS)}


def hint_for(word: str, choices: Collection[str]) -> str:
    """As `suggestion`, but a slip of case is the likeliest, and makes words look unlike."""
    same = [choice for choice in choices if choice.lower() == word.lower()]
    return suggestion(word, same, likeness=0) or suggestion(word, sorted(choices))


def listed_in(data: bytes, name: str, in_the_model: Collection[str]) -> Vocabulary:
    """Raises `ParseError` for each word that is no operator that we or the model know."""
    source = Source(name, as_utf8(data, name, "a list of ONNX operators").decode(errors="replace"))
    known = {*_OWN_OPERATORS, *understood_operators(), *in_the_model}
    names, problems = set(), []
    for match in re.finditer(_COMMENT_OR_WORD, source.text):
        if (word := match["word"]) is None:
            continue
        operator = re.sub(_OWN_DOMAIN, "", re.sub(":+", ".", word))
        if operator in known or re.fullmatch(r"([A-Za-z][\w-]*\.)+[A-Za-z]\w*", operator):
            names.add(operator)
            continue
        hint = hint_for(operator, known) or "; write one of another domain as domain.Name"
        origin = Origin(source, match.start())
        problems.append(Diagnostic("error", f"'{word}' is no ONNX operator{hint}", origin))
    if problems:
        raise ParseError(*problems)
    if not names:
        raise refusal(name, "lists no operator")
    return Vocabulary(frozenset(names))
