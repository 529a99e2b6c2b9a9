"""What a compiler needs in order to add its own ops, rules and opt tool. See docs/embedding.md."""

from tosa_lite.cli.opt import main as opt_main
from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Flag, Float, Int, Ints, Text
from tosa_lite.ir.op import Op, constant_of, producer
from tosa_lite.ir.operands import Operand, Operands, Result, Results
from tosa_lite.ir.types import DYNAMIC, Tensor, type_of
from tosa_lite.numerics import Undefined
from tosa_lite.operators import dialect as lite
from tosa_lite.passes.canonicalize import CanonicalizePass
from tosa_lite.passes.canonicalize import rules as canonicalize_rules
from tosa_lite.passes.cse import CsePass
from tosa_lite.passes.decompose import all_rules as decompose_rules
from tosa_lite.pipelines.decompose import DecomposePass
from tosa_lite.pipelines.parsing import make_pass
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule, apply_rules
from tosa_lite.rewriting.checked_rule import rule

__all__ = [
    "DYNAMIC",
    "Builder",
    "CanonicalizePass",
    "CsePass",
    "Decline",
    "DecomposePass",
    "Flag",
    "Float",
    "Int",
    "Ints",
    "Invalid",
    "Op",
    "Operand",
    "Operands",
    "Result",
    "Results",
    "Rewrite",
    "Rule",
    "Tensor",
    "Text",
    "Undefined",
    "apply_rules",
    "canonicalize_rules",
    "constant_of",
    "decompose_rules",
    "lite",
    "make_pass",
    "opt_main",
    "producer",
    "rule",
    "tosa",
    "type_of",
]
