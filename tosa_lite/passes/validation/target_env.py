"""A module's `tosa.target_env`: the TOSA implementation that it is meant for."""

from __future__ import annotations

import re
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.verbatim import VerbatimAttr

KEY = "tosa.target_env"
PROFILES = ("pro_int", "pro_fp")

_WORD = r'(?:"[^"]*"|[\w.]+)'
_LIST = rf"\[\s*(?:{_WORD}\s*(?:,\s*{_WORD}\s*)*)?\]"
_WORD_ENTRY = rf"(specification_version|level)\s*=\s*({_WORD})"
_LIST_ENTRY = rf"(profiles|extensions)\s*=\s*({_LIST})"
_ENTRY = rf"\s*(?:{_WORD_ENTRY}|{_LIST_ENTRY})\s*"


class TargetEnv(NamedTuple):
    """The defaults hold for a module without the attribute."""

    specification_version: str = "1.0"
    level: str = "8k"
    profiles: tuple[str, ...] = PROFILES
    extensions: tuple[str, ...] = ()

    def attach_to(self, module: ModuleOp) -> None:
        module.attributes[KEY] = VerbatimAttr(self.text())

    def text(self) -> str:
        """As LLVM prints it, which quotes only what is no identifier."""
        level = self.level if self.level.isidentifier() else f'"{self.level}"'
        return (
            f'#{KEY}<specification_version = "{self.specification_version}", level = {level}, '
            f"profiles = [{', '.join(self.profiles)}], extensions = [{', '.join(self.extensions)}]>"
        )


def stated_env(op: Operation | None) -> TargetEnv | None:
    """That of the nearest module at or around `op` that has one."""
    while op is not None and not (isinstance(op, ModuleOp) and KEY in op.attributes):
        op = op.parent_op()
    if op is None:
        return None
    text = re.sub(r"//.*", "", str(op.attributes[KEY]))
    if not re.fullmatch(rf"#{KEY}<{_ENTRY}(?:,{_ENTRY})*>", text):
        raise VerifyError(about(op, f"has a {KEY} that is not of the form {TargetEnv().text()}"))
    words, lists = {}, {}
    for word_key, word, list_key, entries in re.findall(_ENTRY, text):
        if word_key:
            words[word_key] = word.strip('"')
        else:
            lists[list_key] = tuple(each.strip('"') for each in re.findall(_WORD, entries))
    default = TargetEnv()
    return TargetEnv(
        words.get("specification_version", default.specification_version),
        words.get("level", default.level),
        lists.get("profiles") or default.profiles,  # LLVM's pass lists none unless it is told to
        lists.get("extensions", default.extensions),
    )
