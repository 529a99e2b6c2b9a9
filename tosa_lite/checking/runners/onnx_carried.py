"""Runs one carried node for the NumPy walker: by our own meaning, or else in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Block, Operation, Region, SSAValue

from tosa_lite.checking.runners import onnx_meanings
from tosa_lite.checking.runners.onnx_rules import has_same_rules, refuse_traps
from tosa_lite.checking.runners.onnx_session import (
    Session,
    runtime,
    seed_random_nodes,
    widen_interface,
)
from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import OUTPUT_NAMES, PROTO
from tosa_lite.ir.diagnostics import EvaluationError, MissingExtraError, VerifyError
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.nesting import captured_by
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import erase, new_op, operands_of
from tosa_lite.numerics import Array, Undefined, require
from tosa_lite.numerics.elements import I8, U8, element_of_dtype, is_float_array

if TYPE_CHECKING:
    from onnx import TypeProto

_DROP_NANS = {"ReduceMax": 1, "ReduceMin": -1, "ArgMax": 1, "ArgMin": -1}
_INTEGER_PRODUCTS = "onnx.MatMulInteger", "onnx.ConvInteger"
_QUANTIZED_PRODUCTS = "QLinearConv", "QLinearMatMul", "QGemm"
_WEIGHTS_AND_ZERO_POINT = 3, 5

# A node runs once for each set of inputs. An entry goes when its op does.
_sessions: WeakKeyDictionary[Operation, tuple[object, Session]] = WeakKeyDictionary()


def run_node(
    op: Operation, arguments: Sequence[Any], machine: Machine, *, prefers_runtime: bool = False
) -> list[Any]:
    """A value for each result: an array, a list for a sequence, or None if it is absent.

    With `prefers_runtime`, our own meanings serve only where ONNX Runtime has other rules or none.
    """
    assert isinstance(op, onnx.OnnxOp)
    if isinstance(op, onnx.NoValue | onnx.Unused):
        return [None] * len(op.results)
    if isinstance(op, onnx.Initializer):
        return [_initializer(op)]
    if isinstance(op, onnx.VerifiedNode) and onnx_meanings.has_meaning(op, arguments):
        ours = onnx_meanings.selection(op, *arguments)  # it also refuses what is undefined
        if prefers_runtime and has_same_rules(op, arguments):
            with suppress(Undefined, MissingExtraError):
                return _in_runtime(op, arguments, machine)
        return ours
    if isinstance(op, onnx.Custom) and op.expansion is not None:
        return machine.run(op.regions[0], ())
    if op.name == "onnx.If" and len(op.regions) == 2:
        is_true = onnx_meanings.only_element(arguments[0], "condition")
        return machine.run(op.regions[0 if is_true else 1], ())
    if op.name == "onnx.Loop" and len(op.regions) == 1:
        return onnx_meanings.loop(op, arguments, machine)
    if op.name == "onnx.Scan" and len(op.regions) == 1 and op.opset >= 9:
        return onnx_meanings.scan(op, arguments, machine)
    if op.name == "onnx.SequenceMap" and len(op.regions) == 1:
        return onnx_meanings.sequence_map(op, arguments, machine)
    if op.name == "onnx.GlobalMaxPool":
        require(0 not in arguments[0].shape[2:], "has no elements to pool")
        return [arguments[0].max(tuple(range(2, arguments[0].ndim)), keepdims=True)]
    if op.name in _INTEGER_PRODUCTS and len({x.dtype for x in arguments[:2]}) == 2:
        return [_product_in_halves(op, arguments, machine)]
    if op.op_type in _QUANTIZED_PRODUCTS and len(arguments) > _WEIGHTS_AND_ZERO_POINT[-1]:
        arguments = _with_weights_like_the_input(arguments)
    refuse_traps(op, arguments)
    results = _in_runtime(op, arguments, machine)
    if op.name.startswith("onnx.Clip") and arguments[0].dtype == np.float16:
        return [_within_absent_bounds(op, results[0])]
    if not op.op_domain and op.op_type in _DROP_NANS and is_float_array(arguments[0]):
        return [_with_nans(op, arguments, machine, results[0])]
    if op.name == "onnx.Sign" and is_float_array(arguments[0]):  # it drops NaN in float16 alone
        return [np.where(np.isnan(arguments[0]), arguments[0], results[0])]
    return results


def _within_absent_bounds(clip: onnx.OnnxOp, result: Array) -> Array:
    """An absent bound is the type's last finite value. The runtime uses float32's for float16."""
    largest = np.finfo(result.dtype).max
    has_low, has_high = (
        clip.input(index) is not None or name in clip.attrs
        for index, name in ((1, "min"), (2, "max"))
    )
    return np.clip(result, -np.inf if has_low else -largest, np.inf if has_high else largest)


def _product_in_halves(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> Array:
    """On x86 without VNNI, the runtime saturates sums of uint8 times int8, but not of 7 bits."""
    first, second = list(arguments), list(arguments)
    for index, x in enumerate(arguments):
        if x is not None and x.dtype == np.int8:
            first[index], second[index] = np.asarray(x // 2), np.asarray(x - x // 2)
    return np.asarray(_in_runtime(op, first, machine)[0] + _in_runtime(op, second, machine)[0])


def _with_weights_like_the_input(arguments: Sequence[Any]) -> list[Any]:
    """For the same reason, int8 weights for an input of uint8 are moved by half their range."""
    moved, kinds = list(arguments), [getattr(x, "dtype", None) for x in arguments]
    if kinds[0] == np.uint8 and all(kinds[n] == np.int8 for n in _WEIGHTS_AND_ZERO_POINT):
        for n in _WEIGHTS_AND_ZERO_POINT:
            moved[n] = np.asarray(moved[n].astype(np.int16) - np.iinfo(np.int8).min, np.uint8)
    return moved


def _with_nans(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine, result: Array) -> Array:
    """Runs the node again on a mask in which the NaNs win."""
    x, *rest = arguments
    is_nan = np.isnan(x)
    if not is_nan.any():
        return result
    mask = (is_nan * _DROP_NANS[op.op_type]).astype(x.dtype)
    (winners,) = _in_runtime(op, [mask, *rest], machine)
    if op.op_type.startswith("Reduce"):
        return np.where(winners != 0, np.nan, result)
    return np.where(is_nan.any(op.attrs.get("axis", 0)).reshape(result.shape), winners, result)


def _initializer(op: onnx.Initializer) -> Array:
    if op.value is not None:
        return op.value.array()
    runtime()
    from onnx import GraphProto, numpy_helper

    from tosa_lite.formats.onnx.protos import unpacked

    graph = unpacked(GraphProto, op.note(PROTO))
    if not graph.sparse_initializer:
        return numpy_helper.to_array(graph.initializer[0])
    sparse = graph.sparse_initializer[0]
    values, places = numpy_helper.to_array(sparse.values), numpy_helper.to_array(sparse.indices)
    dense = np.zeros(tuple(sparse.dims), values.dtype)
    (dense.reshape(-1) if places.ndim == 1 else dense)[tuple(np.atleast_2d(places.T))] = values
    return dense


def _in_runtime(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    runtime()
    from tosa_lite.formats.onnx.single_node import node_model

    given = dict(zip(operands_of(op), arguments))
    if op.regions:
        captured = captured_by(op)
        given.update(zip(captured, _values_of(captured, machine)))
    given = {value: array for value, array in given.items() if not onnx.is_absent(value)}
    types = {value: _type_for(value, array) for value, array in given.items()}
    key = (
        [*types.values()],
        [*map([*given, None].index, op.inputs)],
        op.attributes | op.properties,
    )
    if op.regions or op not in _sessions or _sessions[op][0] != key:
        try:
            model = node_model(op, types)
        except VerifyError as error:
            raise EvaluationError(*error.diagnostics) from None
        outputs = [type_of(result).element for result in op.outputs if result is not None]
        widen_interface(model, [onnx.element_code(element) or 0 for element in outputs])
        salt = "" if op.note(OUTPUT_NAMES) else str(origin_of(op.location))
        is_stateful = seed_random_nodes(model, salt)
        _sessions[op] = (
            None if is_stateful else key,
            Session(model.SerializeToString(), threads=1),
        )
    results = iter(_sessions[op][1].run([*given.values()]))
    return [None if result is None else next(results) for result in op.outputs]


def _values_of(values: Sequence[SSAValue], machine: Machine) -> list[Array]:
    """What the machine holds for them, asked by way of a region that only yields."""
    ending = new_op(onnx.Yield, values, (), {}, {}, UNKNOWN_LOC)
    try:
        return machine.run(Region(Block([ending])), ())
    finally:
        erase(ending)


def _type_for(value: SSAValue, array: Any) -> TypeProto:
    """Without sizes, as those may differ from one run to the next."""
    from onnx import helper

    from tosa_lite.formats.onnx.value_types import type_proto

    declared = type_of(value)
    if declared.element is I8 and getattr(array, "dtype", None) == np.uint8:  # moved weights
        declared = declared._replace(element=U8)
    proto = type_proto(
        type_from(Tensor(None, declared.element)) if declared.is_tensor else value.type
    )
    if proto.WhichOneof("value"):
        return proto
    first = array[0] if isinstance(array, list) and array else array
    if not isinstance(first, np.ndarray):
        raise Undefined("has an operand whose type the model does not tell")
    element = onnx.ELEMENTS[8] if first.dtype == object else element_of_dtype(first.dtype)
    proto = type_proto(type_from(Tensor(None, element)))
    return helper.make_sequence_type_proto(proto) if isinstance(array, list) else proto
