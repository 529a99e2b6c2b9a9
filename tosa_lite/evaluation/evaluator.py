"""Runs a program op by op, dropping each value after its last use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.evaluation.meanings import given_meanings, meaning_among, run_foreign, run_given
from tosa_lite.ir.diagnostics import EvaluationError, Invalid, about
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.limits import MAX_ARRAY_BYTES, MAX_CALL_DEPTH, MAX_LOOP_ITERATIONS
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.nesting import enclosing
from tosa_lite.ir.op import Op, is_constant
from tosa_lite.ir.types import Tensor, shapes_agree, type_of
from tosa_lite.ir.verifier import symbols_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of, walk
from tosa_lite.numerics import Array, Undefined, np, require
from tosa_lite.numerics.arithmetic import wrapped
from tosa_lite.numerics.elements import SHAPE

# Runs an op of the `onnx` dialect, which has no meaning of its own.
NodeRunner = Callable[[Operation, list[Any], Machine], Sequence[Any]]


def apply(op: Op, arguments: Sequence[Any], machine: Machine | None = None) -> list[Any]:
    """One op on concrete values, unconverted. Raises `Invalid` or `Undefined`."""
    with np.errstate(all="ignore"):
        if op.IS_PURE:
            _check_shapes(op, arguments)
            outcome = op.evaluate(*arguments)
        else:
            outcome = op.evaluate(*arguments, machine=machine)
    is_shape = type(outcome) is tuple and len(op.results) == 1 and op.result_type.element is SHAPE
    return list(outcome) if isinstance(outcome, list | tuple) and not is_shape else [outcome]


def _check_shapes(op: Op, arguments: Sequence[Any]) -> None:
    """The shape rule again, now that every size is known."""
    seen = []
    for slot, value, argument in zip(op.operand_slots(), operands_of(op), arguments):
        tensor = type_of(value)
        if tensor.is_tensor:
            if tensor.element.kind == "opaque" and not _takes_any_elements(op, argument):
                raise Undefined(f"has no NumPy meaning for {tensor.element}")
            seen.append(slot.admit(Tensor(argument.shape, tensor.element)))
        else:
            seen.append(argument if tensor.element is SHAPE else tensor)
    inferred: Any = op.infer(*seen)
    for tensor in (inferred,) if type(inferred) is Tensor else inferred:
        _check_size(op, tensor)


def _takes_any_elements(op: Op, argument: Any) -> bool:
    computes_in_tosa = isinstance(op, tosa.TosaOp) and op.effect is not Effect.MOVES
    return isinstance(argument, np.ndarray) and not computes_in_tosa


def _check_size(op: Operation, tensor: Tensor) -> None:
    if not tensor.is_static or is_constant(op):
        return
    # Work on an empty tensor can still take the room of its other axes.
    if prod(size or 1 for size in tensor.dims) * tensor.element.byte_width > MAX_ARRAY_BYTES:
        raise Undefined(f"would make {tensor}, which is above the limit of 2 GiB")


def as_declared(value: Any, tensor: Tensor) -> Any:
    """An op's outcome in the type of its result."""
    element = tensor.element
    if element is SHAPE:
        return tuple(map(int, value))
    if value is None or element.kind == "opaque":
        return value
    array = np.asarray(value)
    require(
        shapes_agree(array.shape, tensor.shape), f"gives shape {list(array.shape)} for {tensor}"
    )
    if array.dtype == element.dtype and element.bits == 8 * array.itemsize:
        return array
    with np.errstate(all="ignore"):
        return wrapped(array, element) if element.is_integer else array.astype(element.dtype)


class Evaluator:
    """Variables keep their values from one `call` to the next."""

    def __init__(self, module: ModuleOp, run_node: NodeRunner | None = None) -> None:
        self._run_node = run_node
        self._meanings = given_meanings()
        self._symbols: dict[int, dict[str, Operation]] = {}
        self._plans: dict[Block, list[tuple[Operation, list[int]]]] = {}
        self._values: dict[int, Any] = {}
        self._depth = self._iterations = 0
        self.variables: dict[str, Array] = {}
        for op in ops_of(module.body.block):
            first = op.initial_value if isinstance(op, tosa.Variable) else None
            if first is not None and not first.is_elided:
                self.variables[op.sym_name] = first.array()  # type: ignore[attr-defined]

    def call(self, function: FuncOp, inputs: Sequence[Array]) -> list[Array]:
        """The results are arrays of their own, which the caller may change."""
        self._depth = self._iterations = 0
        arguments = [as_declared(x, type_of(arg)) for x, arg in zip(inputs, function.args)]
        results = self._enter(function, arguments)
        for result in results:
            if isinstance(result, np.ndarray) and result.nbytes > MAX_ARRAY_BYTES:
                raise EvaluationError(about(function, "has a result above the limit of 2 GiB"))
        arrays = [np.array(r, np.int64) if isinstance(r, tuple) else r for r in results]
        return [np.array(a, order="C") if isinstance(a, np.ndarray) else a for a in arrays]

    def _enter(self, function: FuncOp, arguments: Sequence[Any]) -> list[Any]:
        outer, self._values = self._values, {}
        try:
            return self.run(function.body, arguments)
        finally:
            self._values = outer

    def run(self, region: Region, arguments: Sequence[Array]) -> list[Array]:
        block, values = region.blocks[0], self._values
        require(self._depth < MAX_CALL_DEPTH, f"nests calls and regions over {MAX_CALL_DEPTH} deep")
        if block.next_block is not None:
            assert region.parent is not None
            raise EvaluationError(about(region.parent, "has branches, which cannot be run"))
        if len(arguments) < len(block.args):
            raise Invalid(f"has {len(arguments)} values for a region that takes {len(block.args)}")
        values.update(zip(map(id, block.args), arguments))
        *steps, (terminator, _) = self._plan(block)
        self._depth += 1
        for op, finished in steps:
            operands = [values[id(value)] for value in operands_of(op)]
            values.update(zip(map(id, op.results), self.step(op, operands)))
            for key in finished:
                del values[key]
        self._depth -= 1
        return [values[id(value)] for value in operands_of(terminator)]

    def count_iteration(self) -> None:
        self._iterations += 1
        limit = MAX_LOOP_ITERATIONS
        require(self._iterations <= limit, f"has looped more than the limit of {limit} times")

    def _plan(self, block: Block) -> list[tuple[Operation, list[int]]]:
        """Each op, with the block's values that are not needed after it."""
        if block not in self._plans:
            ops = ops_of(block)
            last_use = {}
            for index, op in enumerate(ops):
                for user in (op, *walk(op)):
                    last_use.update({id(v): index for v in operands_of(user) if id(v) in last_use})
                last_use.update(dict.fromkeys(map(id, op.results), index))
            plan = self._plans[block] = [(op, []) for op in ops]
            for key, index in last_use.items():
                plan[index][1].append(key)
        return self._plans[block]

    def bind(self, values: Mapping[SSAValue, Any]) -> None:
        """Gives `step` the values that an op's regions use from outside."""
        self._values.update({id(value): array for value, array in values.items()})

    def step(self, op: Operation, arguments: list[Any]) -> list[Any]:
        """One op's results. Every op is run through here, so a subclass can watch or steer."""
        try:
            outcomes = self._outcomes(op, arguments)
            if len(outcomes) != len(op.results):
                raise Invalid(f"gives {len(outcomes)} values for its {len(op.results)} results")
            pairs = zip(outcomes, op.results)
            return [as_declared(outcome, type_of(result)) for outcome, result in pairs]
        except (Invalid, Undefined) as error:
            raise EvaluationError(about(op, str(error))) from None
        except MemoryError:
            raise EvaluationError(about(op, "needs more memory than there is")) from None

    def _outcomes(self, op: Operation, arguments: list[Any]) -> Sequence[Any]:
        if self._meanings and (meaning := meaning_among(self._meanings, op)):
            return run_given(meaning, op, arguments)
        if op.name.startswith("onnx.") and getattr(op, "constant", None) is None and self._run_node:
            return self._run_node(op, arguments, self)
        if isinstance(op, Op):
            return apply(op, arguments, self)
        if isinstance(op, CallOp):
            return self._enter(self._callee(op), arguments)
        for result in op.results:
            _check_size(op, type_of(result))
        return run_foreign(op, arguments)

    def _callee(self, op: CallOp) -> FuncOp:
        home = enclosing(op, ModuleOp)
        assert home is not None
        if id(home) not in self._symbols:
            self._symbols[id(home)] = symbols_of(home)
        callee = self._symbols[id(home)][op.callee.root_reference.data]
        assert isinstance(callee, FuncOp)
        require(not callee.is_declaration, f"calls {op.callee}, which has no body")
        return callee
