"""Running programs with NumPy, making inputs for them, and comparing their results."""

from tosa_lite.evaluation.signature import conform_inputs, entry_function, functions_of
from tosa_lite.evaluation.walker import Evaluator

__all__ = ["Evaluator", "conform_inputs", "entry_function", "functions_of"]
