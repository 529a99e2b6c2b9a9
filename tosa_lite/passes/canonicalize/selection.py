"""Runs some of the canonicalizer's rules: those that `enable-patterns` and the like choose."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import UsageError
from tosa_lite.ir.strings import suggestion
from tosa_lite.ir.verifier import verify_changed
from tosa_lite.passes.canonicalize import folding, layout
from tosa_lite.passes.canonicalize.transposes import CANCEL_TRANSPOSES, cancel_transposes
from tosa_lite.rewriting import Rule
from tosa_lite.rewriting.driver import Driver

# Moving transposes leaves pairs of them, and transposes of constants, for these rules to remove.
_CLEAR_UP_TRANSPOSES = frozenset(
    rule.name
    for rule in (
        folding.fold_constants,
        layout.transpose_of_transpose,
        layout.transpose_that_moves_no_axis,
    )
)


class Selection(NamedTuple):
    """With no name enabled, all are. A disabled name never runs."""

    enabled: Collection[str] = ()
    disabled: Collection[str] = ()

    def check(self, rules: Iterable[Rule]) -> None:
        known = {CANCEL_TRANSPOSES, *(rule.name for rule in rules)}
        for name in (*self.enabled, *self.disabled):
            if name not in known:
                hint = suggestion(name, known) or "; docs/reference.md lists them"
                raise UsageError(f"the canonicalizer has no rule '{name}'{hint}")

    def run(self, module: ModuleOp, rules: Iterable[Rule]) -> None:
        moves_transposes = all(map(self._allows, (CANCEL_TRANSPOSES, *_CLEAR_UP_TRANSPOSES)))
        allowed = [rule for rule in rules if self._allows(rule.name)]
        driver = Driver(module, allowed, ignoring=(tosa.Const, tosa.ConstShape))
        visited = driver.run()
        if moves_transposes:
            cancel_transposes(visited, driver)
        driver.finish()
        verify_changed(driver.changed)

    def allows_all(self, rules: Iterable[Rule]) -> bool:
        return all(self._allows(rule.name) for rule in rules)

    def _allows(self, name: str) -> bool:
        if name in self.disabled:
            return False
        is_implied = name in _CLEAR_UP_TRANSPOSES and CANCEL_TRANSPOSES in self.enabled
        return not self.enabled or name in self.enabled or is_implied
