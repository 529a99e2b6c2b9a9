"""Takes a quantized program to integer TOSA, as far as the target's profiles allow or demand."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.dialects import quant
from tosa_lite.ir.diagnostics import VerifyError, about, report
from tosa_lite.ir.xdsl_internals import operands_of, walk
from tosa_lite.lowering.operands import constant_behind, element, stored_behind
from tosa_lite.quantization.integer import signature
from tosa_lite.quantization.integer.driver import fold_without_floats, lower_to_integers
from tosa_lite.quantization.integer.forms import Settings
from tosa_lite.quantization.integer.missing_scales import MissingScales
from tosa_lite.quantization.integer.selections import is_float_work
from tosa_lite.targets.tosa.conversion import Conversion

_GETS = "has no scale in the model, and gets one from its range:"
_NO_INPUT_SCALE = "it reads a float input that has no scale (--calibrate finds one)"


class IntegerConversion:
    def __init__(self, module: ModuleOp, conversion: Conversion, features: Collection[str]) -> None:
        self._module, self._conversion = module, conversion
        self._settings = Settings(has_int16="int16" in features, has_floats="pro_fp" in features)
        self._reasons: dict[Operation, str] = {}

    def complete_scales(self) -> None:
        if self._settings.has_floats:
            return
        for function in entry_points(self._module):
            for index, quantized in signature.quantize_inputs(function).items():
                report(about(function, f"has input {index}, which {_GETS} {quantized}", "remark"))
        fold_without_floats(self._module)
        scales = MissingScales(self._settings)
        scales.add_to(self._module)
        self._reasons |= scales.refused
        for op, quantized in scales.added.items():
            report(self._conversion.nodes.about(op, f"{_GETS} {quantized}", "remark"))
        for function in entry_points(self._module):
            signature.quantize_outputs(function)

    def lower(self, takes: Callable[[Operation], bool] = lambda op: True) -> None:
        """Without floats, raises `VerifyError` for the nodes that have no integer form."""
        reasons = lower_to_integers(self._module, replace(self._settings, takes=takes))
        if self._settings.has_floats:
            for op, reason in reasons.items():
                remark = self._conversion.nodes.about(op, f"stays in float: {reason}", "remark")
                report(remark._replace(on_request=True))
            return
        reasons |= self._reasons
        for op in filter(_is_first_in_float, walk(self._module)):
            reads_input = any(map(_is_float_input, operands_of(op)))
            reason = _NO_INPUT_SCALE if reads_input else reasons.get(op, "it has no integer form")
            self._conversion.stop_at(op, f"{reason}, and the target has no floats")
        if self._conversion.problems:
            raise VerifyError(*self._conversion.problems)


def entry_points(module: ModuleOp) -> list[func.FuncOp]:
    """The functions whose signatures no call depends on."""
    ops = walk(module)
    called = {op.callee.root_reference for op in ops if isinstance(op, func.CallOp)}
    functions = (op for op in ops if isinstance(op, func.FuncOp) and len(op.body.blocks) == 1)
    return [function for function in functions if function.sym_name not in called]


def _is_float_input(x: SSAValue) -> bool:
    return isinstance(x, BlockArgument) and element(x).is_float


def _is_first_in_float(op: Operation) -> bool:
    """Only the first of a run of float ops is reported."""
    if isinstance(op, quant.QuantCast) or not is_float_work(op):
        return False
    floats = [x for x in operands_of(op) if element(x).is_float]
    return all(stored_behind(x) or constant_behind(x) or _is_float_input(x) for x in floats)
