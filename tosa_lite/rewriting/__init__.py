"""Rules, and the driver that applies them."""

from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.rewriting.driver import apply_rules
from tosa_lite.rewriting.rule import Decline, Rewrite, Rule, rule, rules_in, with_options

__all__ = [
    "Builder",
    "Decline",
    "Rewrite",
    "Rule",
    "apply_rules",
    "rule",
    "rules_in",
    "with_options",
]
