"""`--verify-diagnostics`: holds diagnostics against the `expected-...` comments of the input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tosa_lite.ir.diagnostics import Diagnostic
from tosa_lite.ir.locations import Origin, Source

_KIND = r"expected-(error|warning|remark|note)(-re)?"
_COMMENT = _KIND + r" *(?:@ *([+-][0-9]{1,9}|above|below|unknown))? *\{\{(.*)\}\}"


class _Expectation(NamedTuple):
    severity: str
    line: int | None
    text: str
    pattern: str
    origin: Origin

    def matches(self, diagnostic: Diagnostic) -> bool:
        origin = diagnostic.origin
        placed = origin is not None and origin.offset >= 0
        line = origin.source.line_and_column(origin.offset)[0] if origin and placed else None
        same_place = (diagnostic.severity, line) == (self.severity, self.line)
        return same_place and re.search(self.pattern, diagnostic.message) is not None


def _pattern(text: str) -> str:
    """In the `-re` form, what stands in inner {{...}} is a regular expression."""
    parts = re.split(r"\{\{(.*?)\}\}", text)
    return "".join(f"(?:{part})" if n % 2 else re.escape(part) for n, part in enumerate(parts))


def _expectations(source: Source, problems: list[Diagnostic]) -> Iterator[_Expectation]:
    found = {source.line_and_column(m.start())[0]: m for m in re.finditer(_COMMENT, source.text)}
    for line, match in found.items():
        severity, is_regex, where, text = match.groups()
        origin, target = Origin(source, match.start()), line
        if where in ("above", "below"):
            while target == line or target in found:
                target += 1 if where == "below" else -1
        elif where not in (None, "unknown"):
            target += int(where)
        pattern = _pattern(text) if is_regex else re.escape(text)
        try:
            re.compile(pattern)
        except re.error as error:
            problems.append(Diagnostic("error", f"invalid regular expression: {error}", origin))
            continue
        yield _Expectation(severity, None if where == "unknown" else target, text, pattern, origin)


def mismatches(
    source: Source, seen: Sequence[Diagnostic], *, remarks: bool, only_expected: bool
) -> list[Diagnostic]:
    """Without `remarks`, those shown only on request may be expected but need not be."""
    problems: list[Diagnostic] = []
    expected = list(_expectations(source, problems))
    met = set()
    for diagnostic in seen:
        matching = [each for each in expected if each.matches(diagnostic)]
        met.update(matching)
        if not (matching or only_expected) and (remarks or not diagnostic.on_request):
            message = f"unexpected {diagnostic.severity}: {diagnostic.message}"
            problems.append(Diagnostic("error", message, diagnostic.origin))
    for each in expected:
        if each not in met:
            message = f'expected {each.severity} "{each.text}" was not produced'
            problems.append(Diagnostic("error", message, each.origin))
    return problems
