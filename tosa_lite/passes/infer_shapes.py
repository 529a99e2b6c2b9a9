"""`--tosa-infer-shapes`: makes dynamic and unranked types as exact as the shape rules allow."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import Diagnostic, Invalid, VerifyError, about, name_of
from tosa_lite.ir.nesting import block_arguments, enclosing
from tosa_lite.ir.op import Op, ints_of, splat_of
from tosa_lite.ir.operands import Sizes
from tosa_lite.ir.types import (
    DYNAMIC,
    Tensor,
    either_shape,
    merge_shapes,
    shapes_agree,
    type_from,
    type_of,
)
from tosa_lite.ir.xdsl_internals import (
    erase,
    insert,
    new_op,
    operands_of,
    ops_of,
    replace_uses,
    set_type,
    uses_of,
    walk,
)
from tosa_lite.numerics import Undefined
from tosa_lite.numerics.elements import SHAPE


@dataclass(frozen=True)
class InferShapesPass(ModulePass):
    """Refines dynamic and unranked types, through control flow, calls and shape arithmetic.

    Functions' result types are refined too, unless `convert-function-boundaries` is false; then a
    `tensor.cast` restores them. `fold-shape-expressions` turns known shapes into constants.
    """

    name = "tosa-infer-shapes"
    convert_function_boundaries: bool = True
    fold_shape_expressions: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.refine(op)

    def refine(self, module: ModuleOp) -> None:
        ops = walk(module)
        if not self.fold_shape_expressions and all(map(_is_settled, ops)):
            return
        inference = _Inference(self.convert_function_boundaries)
        for function in _callees_first(module):
            inference.function(function)
        if inference.problems:
            raise VerifyError(*inference.problems.values())
        inference.commit(ops)
        if self.fold_shape_expressions:
            _fold_shapes(ops, inference.sizes)


def _is_settled(op: Operation) -> bool:
    """Whether there is nothing to learn of the op, nor anything that the verifier has not seen."""
    for result in op.results:
        tensor = type_of(result)
        if not tensor.is_static or (tensor.element is SHAPE and type(op) is not tosa.ConstShape):
            return False
    return not op.regions or all(type_of(argument).is_static for argument in block_arguments(op))


def _callee(call: func.CallOp) -> tuple[Operation | None, str]:
    return enclosing(call, ModuleOp), call.callee.root_reference.data


def _callees_first(module: ModuleOp) -> list[func.FuncOp]:
    """In a cycle of calls, one is met before its callee, and learns nothing from it."""
    functions = {
        (op.parent_op(), op.sym_name.data): op for op in walk(module) if type(op) is func.FuncOp
    }
    order, stack = [], [(key, False) for key in reversed(functions)]
    seen: set[Any] = set()
    while stack:
        key, is_ready = stack.pop()
        if is_ready:
            order.append(functions[key])
        elif key not in seen and key in functions:
            seen.add(key)
            calls = [op for op in walk(functions[key]) if type(op) is func.CallOp]
            stack += [(key, True), *((_callee(call), False) for call in calls)]
    return order


def _either(first: Tensor, second: Tensor) -> Tensor:
    """What is known of a value that may have either type."""
    shape = either_shape(first.shape, second.shape)
    return Tensor(None, first.element) if shape is None else first._replace(shape=shape)


class _Inference:
    """Works types out on the side, as a loop's first guess may prove too exact."""

    def __init__(self, convert_boundaries: bool) -> None:
        self.types: dict[SSAValue, Tensor] = {}
        self.sizes: dict[SSAValue, Sizes] = {}
        self.problems: dict[Operation, Diagnostic] = {}
        self._convert_boundaries = convert_boundaries
        self._returns: dict[tuple[Operation | None, str], list[Tensor]] = {}
        self._carried: dict[Operation, list[Tensor]] = {}

    def function(self, function: func.FuncOp) -> None:
        for block in function.body.blocks:
            returned = self._block(block, ())
            is_whole = len(function.body.blocks) == 1 and isinstance(block.last_op, func.ReturnOp)
            if is_whole and self._convert_boundaries:
                self._returns[function.parent_op(), function.sym_name.data] = returned

    def _type(self, value: SSAValue) -> Tensor:
        return self.types.get(value) or type_of(value)

    def _learn(self, values: Sequence[SSAValue], types: Sequence[Tensor]) -> None:
        for value, tensor in zip(values, types):
            declared = type_of(value)
            if not shapes_agree(declared.shape, tensor.shape):
                raise Invalid(f"has the type {declared} where shape inference finds {tensor}")
            self.types[value] = declared._replace(shape=merge_shapes(declared.shape, tensor.shape))

    def _block(self, block: Block, arguments: Sequence[Tensor]) -> list[Tensor]:
        """The types of the terminator's operands."""
        self._learn(block.args, arguments)
        operands: list[Tensor] = []
        for op in ops_of(block):
            operands = [self._type(value) for value in operands_of(op)]
            self.problems.pop(op, None)
            try:
                self._learn(op.results, self._results(op, operands))
            except Invalid as error:
                self.problems[op] = about(op, str(error))
                self.types.update((result, type_of(result)) for result in op.results)
        return operands

    def _results(self, op: Operation, operands: list[Tensor]) -> Sequence[Tensor]:
        if isinstance(op, tosa.CondIf):
            first, second = (self._block(region.block, operands[1:]) for region in op.regions)
            return list(map(_either, first, second))
        if isinstance(op, tosa.WhileLoop):
            return self._loop(op, operands)
        if isinstance(op, func.CallOp):
            return self._returns.get(_callee(op), ())
        if not isinstance(op, Op):
            return operands if _is_cast(op) else ()
        arguments: list[Any] = []
        for slot, value, tensor in zip(op.operand_slots(), operands_of(op), operands):
            is_shape = tensor.element is SHAPE
            arguments.append(self._sizes(value) if is_shape else slot.admit(tensor))
        types = op.infer(*arguments)
        if type(types) is not Tensor:
            return types  # type: ignore[return-value]
        if types.element is SHAPE and not op.IS_CONSTANT:
            self.sizes[op.results[0]] = _entries(op, arguments) or (None,) * types.dims[0]
        return [types]

    def _sizes(self, value: SSAValue) -> Sizes:
        return self.sizes.get(value) or ints_of(value) or (None,) * type_of(value).dims[0]

    def _loop(self, op: tosa.WhileLoop, operands: list[Tensor]) -> list[Tensor]:
        # Going on from the last visit keeps nested loops from taking exponential time.
        carried = list(map(_either, operands, self._carried.get(op, operands)))
        while True:
            widened = list(map(_either, carried, self._block(op.regions[1].block, carried)))
            if widened == carried:
                break
            carried = widened
        self._carried[op] = carried
        self._block(op.regions[0].block, carried)
        return carried

    def commit(self, ops: Sequence[Operation]) -> None:
        for value, tensor in self.types.items():
            if tensor != type_of(value):
                self._refine(value, tensor)
        for op in ops:
            if type(op) is func.FuncOp and (op.parent_op(), op.sym_name.data) in self._returns:
                returned = ops_of(op.body.block)[-1].operand_types
                op.function_type = FunctionType.from_lists(op.function_type.inputs.data, returned)
        for op in ops:
            if _is_cast(op) and type_of(op.operands[0]) == type_of(op.results[0]):
                replace_uses(op.results[0], op.operands[0])
                erase(op)
            elif type(op) is func.CallOp:  # one that was met before its callee
                for result, tensor in zip(op.results, self._returns.get(_callee(op), ())):
                    if tensor != type_of(result):
                        self._refine(result, tensor, trusting=False)

    def _refine(self, value: SSAValue, tensor: Tensor, *, trusting: bool = True) -> None:
        """Users that may depend on the exact type get the old one, through a cast."""
        for use in list(uses_of(value)):
            user = use.operation
            if user.parent is not None and not (trusting and self._takes_refined(user)):
                from xdsl.dialects.tensor import CastOp

                cast = new_op(CastOp, [value], [value.type], {}, {}, user.location)
                insert(user.parent, cast, before=user)
                user.operands[use.index] = cast.results[0]
        set_type(value, type_from(tensor))

    def _takes_refined(self, user: Operation) -> bool:
        function = user.parent_op()
        if isinstance(user, func.ReturnOp) and isinstance(function, func.FuncOp):
            return (function.parent_op(), function.sym_name.data) in self._returns
        return isinstance(user, Op) or _is_cast(user)


def _is_cast(op: Operation) -> bool:
    return name_of(op) == "tensor.cast" and len(op.operands) == len(op.results) == 1


def _entries(op: Op, arguments: list[Any]) -> Sizes | None:
    """What is known of the value of a shape op."""
    if isinstance(op, tosa.Dim):
        shape = arguments[0].shape
        return None if shape is None or shape[op.axis] == DYNAMIC else (shape[op.axis],)
    if isinstance(op, tosa.ConcatShape):
        return sum(arguments, ())
    if isinstance(op, tosa.SliceShape):
        start = splat_of(op.start)
        return None if start is None else arguments[0][start:][: op.result_type.size]
    if isinstance(op, tosa.ShapeArithmetic):
        with suppress(Undefined):
            return tuple(_entry(op, terms) for terms in zip(*arguments))
    return None


def _entry(op: tosa.ShapeArithmetic, terms: Sequence[Any]) -> int | None:
    """From the entries of the operands at one place."""
    if None in terms:
        return None
    (entry,) = op.evaluate(*[(term,) for term in terms])
    return entry


def _fold_shapes(ops: Sequence[Operation], sizes: dict[SSAValue, Sizes]) -> None:
    for op in reversed(ops):
        entries: Any = sizes.get(op.results[0]) if op.results else None
        if entries is None or None in entries or op.parent is None:
            continue
        if op.results[0].first_use is not None:
            builder = Builder(op.location)
            replace_uses(op.results[0], builder.shape(entries))
            insert(op.parent, builder.ops[0], before=op)
        erase(op)
