"""Runs programs by the NumPy meanings of their ops."""

from tosa_lite.evaluation.evaluator import Evaluator
from tosa_lite.evaluation.signature import conform_inputs, entry_function, functions_of

__all__ = ["Evaluator", "conform_inputs", "entry_function", "functions_of"]
