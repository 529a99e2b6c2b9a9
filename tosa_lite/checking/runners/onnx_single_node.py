"""Runs one node in ONNX Runtime, as a model of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Block, Operation, Region, SSAValue

from tosa_lite.checking.runners.onnx_session import (
    Session,
    runtime,
    seed_random_nodes,
    widen_interface,
)
from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.base import OUTPUT_NAMES
from tosa_lite.ir.diagnostics import EvaluationError, VerifyError
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.nesting import captured_by
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import erase, new_op, operands_of
from tosa_lite.numerics import Array, Undefined
from tosa_lite.numerics.elements import I8, U8, element_of_dtype

if TYPE_CHECKING:
    from onnx import TypeProto

# A node runs once for each set of inputs. An entry goes when its op does.
_sessions: WeakKeyDictionary[Operation, tuple[object, Session]] = WeakKeyDictionary()


def run_in_runtime(op: onnx.OnnxOp, arguments: Sequence[Any], machine: Machine) -> list[Any]:
    """Raises `Undefined`, and `MissingExtraError` without the runtime."""
    runtime()
    given = dict(zip(operands_of(op), arguments))
    if op.regions:
        captured = captured_by(op)
        given.update(zip(captured, _values_of(captured, machine)))
    given = {value: array for value, array in given.items() if not onnx.is_absent(value)}
    types = {value: _type_for(value, array) for value, array in given.items()}
    results = iter(_session_for(op, types).run([*given.values()]))
    return [None if result is None else next(results) for result in op.outputs]


def _session_for(op: onnx.OnnxOp, types: Mapping[SSAValue, TypeProto]) -> Session:
    """The one from the node's last run, unless the node or its operands' types have changed."""
    from tosa_lite.formats.onnx.single_node import node_model

    wiring = [*map([*types, None].index, op.inputs)]
    key = [*types.values()], wiring, op.attributes | op.properties
    known_key, session = _sessions.get(op, (None, None))
    if session is not None and known_key == key and not op.regions:
        return session
    try:
        model = node_model(op, types)
    except VerifyError as error:
        raise EvaluationError(*error.diagnostics) from None
    outputs = [type_of(result).element for result in op.outputs if result is not None]
    widen_interface(model, [onnx.element_code(element) or 0 for element in outputs])
    salt = "" if op.note(OUTPUT_NAMES) else str(origin_of(op.location))
    draws_numbers = seed_random_nodes(model, salt)
    session = Session(model.SerializeToString(), threads=1)
    if not draws_numbers:  # only a new session draws the same ones again
        _sessions[op] = key, session
    return session


def _values_of(values: Sequence[SSAValue], machine: Machine) -> list[Array]:
    """What the machine holds for them, asked by way of a region that only yields."""
    ending = new_op(onnx.Yield, values, (), {}, {}, UNKNOWN_LOC)
    try:
        return machine.run(Region(Block([ending])), ())
    finally:
        erase(ending)


def _type_for(value: SSAValue, array: Any) -> TypeProto:
    """Without sizes, as those may differ from one run to the next."""
    from onnx import TensorProto, helper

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
    is_text = first.dtype == object
    element = onnx.ELEMENTS[TensorProto.STRING] if is_text else element_of_dtype(first.dtype)
    proto = type_proto(type_from(Tensor(None, element)))
    return helper.make_sequence_type_proto(proto) if isinstance(array, list) else proto
