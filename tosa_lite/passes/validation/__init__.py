"""`--tosa-validate`: whether a well-formed program is one that a TOSA implementation must run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.block_scaled import holds_whole_blocks
from tosa_lite.ir.diagnostics import Diagnostic, Kind, VerifyError, about
from tosa_lite.ir.types import Tensor, type_of, view_of
from tosa_lite.ir.xdsl_internals import ops_of, walk
from tosa_lite.passes.validation.conditions import broken_conditions, is_in_blocks
from tosa_lite.passes.validation.levels import exceeded_limits, tensor_beyond
from tosa_lite.passes.validation.target import DRAFT, Target, TargetedPass
from tosa_lite.passes.validation.type_support import NEEDS_OF_TYPE, is_microscaling, unsupported

__all__ = ["ValidatePass"]

# Most ops of a program are of these kinds, of which only the types can be wrong.
_WITHOUT_CONDITIONS = tosa.Binary, tosa.Unary, tosa.Activation, tosa.Comparison, tosa.ConstShape


@dataclass(frozen=True)
class ValidatePass(TargetedPass):
    """Reports everything that keeps the program from being valid TOSA for the given target."""

    name = "tosa-validate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if problems := self.violations(op):
            raise VerifyError(*problems)

    def violations(self, module: ModuleOp) -> list[Diagnostic]:
        """A nested module may have a `tosa.target_env` of its own."""
        validator, found = _Validator(self.target(module)), []
        for member in ops_of(module.body.block):
            if isinstance(member, ModuleOp):
                found += self.violations(member)
            else:
                found += [
                    about(op, why, kind=validator.kind_of(op))
                    for op in (member, *walk(member))
                    for why in validator.objections(op)
                ]
        return found


class _Validator:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._verdicts: dict[Tensor, str | None] = {}

    def objections(self, op: Operation) -> Iterator[str]:
        if isinstance(op, tosa.TosaOp):
            yield from self._operator(op)
        elif isinstance(op, func.FuncOp):
            yield from self._function(op)
        elif not isinstance(op, func.ReturnOp | func.CallOp | ModuleOp):
            yield "is not a TOSA operator"

    def kind_of(self, op: Operation) -> Kind:
        """Of the objections to an op."""
        if isinstance(op, func.FuncOp):
            return Kind.SIGNATURE
        if not isinstance(op, tosa.TosaOp):
            return Kind.FOREIGN_OP
        is_static = all(type_of(result).is_static for result in op.results)
        return Kind.OTHER if is_static or DRAFT in self._target.features else Kind.DYNAMIC_SHAPE

    def _function(self, op: func.FuncOp) -> Iterator[str]:
        signature = op.function_type
        for role, types in (("argument", signature.inputs), ("result", signature.outputs)):
            for index, tensor in enumerate(map(view_of, types)):
                verdict = self._verdict(tensor) if tensor.is_tensor else "which is not a tensor"
                lacking = self._target.lacks(NEEDS_OF_TYPE.get(tensor.element.storage.name, ()))
                if verdict or lacking:
                    yield f"{role} #{index} is {tensor}, {verdict or f'which needs {lacking}'}"

    def _operator(self, op: tosa.TosaOp) -> Iterator[str]:
        """A type is held against the op that makes it, and not against each of its users."""
        made = [op.variable_type] if isinstance(op, tosa.Variable) else map(type_of, op.results)
        has_bad_element = False
        for tensor in made:
            if verdict := self._verdict(tensor):
                has_bad_element |= self._element_verdict(tensor) is not None
                yield f"gives {tensor}, {verdict}"
        if not has_bad_element and (why := unsupported(op, self._target)):
            yield why
        if not isinstance(op, _WITHOUT_CONDITIONS):
            yield from broken_conditions(op, self._target)
            yield from exceeded_limits(op, self._target.level)

    def _verdict(self, tensor: Tensor) -> str | None:
        if tensor not in self._verdicts:
            self._verdicts[tensor] = self._element_verdict(tensor) or self._shape_verdict(tensor)
        return self._verdicts[tensor]

    def _element_verdict(self, tensor: Tensor) -> str | None:
        name = tensor.element.storage.name
        if is_microscaling(name):
            lacking = self._target.lacks([] if "mxfp" in self._target.features else ["mx_common"])
            return f"which needs {lacking}" if lacking else None
        return None if name in NEEDS_OF_TYPE else f"but TOSA has no {name}"

    def _shape_verdict(self, tensor: Tensor) -> str | None:
        if not tensor.is_tensor:
            return None
        if tensor.shape is None:
            return "but TOSA needs its rank"
        if 0 in tensor.shape:
            return "but TOSA has no empty tensors"
        if is_in_blocks(tensor) and not (tensor.shape and holds_whole_blocks(tensor.shape[-1])):
            return "whose last axis does not hold whole blocks"
        if not tensor.is_static and DRAFT not in self._target.features:
            return "but TOSA 1.0 needs static shapes"
        return tensor_beyond(tensor, self._target.level)
