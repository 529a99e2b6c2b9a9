"""What aliases stand for, as text. They are printed written out, so a short file could explode."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import accumulate

from tosa_lite.ir.limits import MAX_ALIAS_BYTES, MAX_NESTING
from tosa_lite.ir.locations import ALIAS_OR_STRING

_SHORT_TEXT = 1 << 10  # its uses are not worth counting
_BRACKET = r"[(\[{<)\]}]|(?<!-)>"


class AliasTexts:
    """Both methods raise ValueError past a limit."""

    def __init__(self, file_text: str) -> None:
        self._file_text = file_text
        self._texts: dict[str, str] = {}
        self._depths: dict[str, int] = {}
        self._added_bytes = 0

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(ALIAS_OR_STRING.findall(self._file_text))

    def define(self, name: str, text: str) -> None:
        inner = max((self._depths.get(n, 0) for n in ALIAS_OR_STRING.findall(text)), default=0)
        self._depths[name] = _depth(text) + inner
        if inner and self._depths[name] > MAX_NESTING:
            raise ValueError(f"nesting is deeper than the limit of {MAX_NESTING}")
        expanded = self._texts[name] = self.expanded(text)
        if len(expanded) > _SHORT_TEXT:
            copies = max(self._mentions[name] - 2, 0)  # all but the definition and the first use
            self._added_bytes += len(expanded) - len(text) + len(expanded) * copies
            _check_size(self._added_bytes)

    def expanded(self, text: str) -> str:
        if not self._texts:
            return text
        _check_size(sum(len(self._texts.get(name, "")) for name in ALIAS_OR_STRING.findall(text)))
        return ALIAS_OR_STRING.sub(lambda match: self._texts.get(match[0], match[0]), text)


def _depth(text: str) -> int:
    brackets = re.findall(_BRACKET, ALIAS_OR_STRING.sub("", text))
    return max(accumulate(1 if bracket in "([{<" else -1 for bracket in brackets), default=0)


def _check_size(size: int) -> None:
    if size > MAX_ALIAS_BYTES:
        raise ValueError(f"aliases expand to more than the limit of {MAX_ALIAS_BYTES >> 20} MiB")
