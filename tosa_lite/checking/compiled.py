"""The function as it is after the passes, and how its signature stands for the original's."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.codings import Match, numbers_at
from tosa_lite.checking.original import Original, constants_among, module_of, position_of
from tosa_lite.checking.reference import Reference, is_numeric
from tosa_lite.evaluation.ports import Port, input_ports, output_ports
from tosa_lite.evaluation.signature import input_names, output_names
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of, ops_of, users_of
from tosa_lite.numerics import Array


class SignatureMismatch(Exception):
    """The message continues the sentence "@main ..."."""


class Compiled:
    """`sources` and `targets` are the original's tensors that its inputs and outputs stand for.

    One part of a model that was split is matched `by_name`; a whole function, by position.
    """

    def __init__(self, function: FuncOp, original: Original, *, by_name: bool = False) -> None:
        self.function, self.module = function, module_of(function)
        *ops, terminator = ops_of(function.body.blocks[0])
        self.outputs = list(operands_of(terminator))
        self.sources: Sequence[SSAValue] = original.function.args
        self.targets = original.outputs
        if by_name:
            self.sources = _named(input_names(function), original)
            self.targets = _named(output_names(function), original)
        for role, own, wanted in (
            ("inputs", function.args, self.sources),
            ("outputs", self.outputs, self.targets),
        ):
            if len(own) != len(wanted):
                raise SignatureMismatch(f"has {len(own)} {role} instead of {len(wanted)}")
        self.input_ports, self.output_ports = input_ports(function), output_ports(function)
        self.positions: dict[Operation, Hashable] = {
            op: position_of(origin_of(op.location)) for op in ops
        }
        self.earlier_matches: dict[SSAValue, Match] = {}  # those of the first trial, to try first
        constants = constants_among(ops)
        # The values that may have survived: those inside one node's lowering have not.
        self.candidates = {
            result
            for op, position in self.positions.items()
            for result in op.results
            if result not in constants and type_of(result).element.kind != "opaque"
            if not original.results_at.get(position) or self._leaves(result, position)
        }

    def _leaves(self, value: SSAValue, position: Hashable) -> bool:
        return any(self.positions.get(user) != position for user in users_of(value))

    def inputs_for(self, reference: Reference) -> list[Any]:
        return self.encoded_inputs([reference.passed[source] for source in self.sources])

    def encoded_inputs(self, arrays: Sequence[Any]) -> list[Any]:
        return list(map(_encoded, arrays, self.input_ports, self.function.args))

    def representable(self, arrays: Sequence[Any]) -> list[Any]:
        """The nearest inputs of the original that this function's own inputs can hold."""
        nearest = list(arrays)
        for index, (array, argument) in enumerate(zip(arrays, self.function.args)):
            port, element = self.input_ports[index], type_of(argument).element
            if port.scale is not None and is_numeric(array):
                numbers = numbers_at(port, array, element)
                real = numbers.decode(numbers.encode(array, element), array)
                nearest[index] = np.asarray(real).astype(array.dtype)
        return nearest

    def decoded_output(self, index: int, stored: Any, like: Any) -> Any:
        if not (is_numeric(stored) and is_numeric(like)):
            return stored
        port, element = self.output_ports[index], type_of(self.outputs[index]).element
        if port.perm is not None and len(port.perm) == stored.ndim:
            stored = stored.transpose(np.argsort(port.perm))
        return np.asarray(numbers_at(port, like, element).decode(stored, like))

    def output_grid(self, index: int, expected: Array) -> tuple[float, float, float] | None:
        """The step, lowest and highest real value of an output that was quantized."""
        element = type_of(self.outputs[index]).element
        scale, offset, _ = numbers_at(self.output_ports[index], expected, element)
        if scale is None:
            return None
        return scale, scale * (element.lowest - offset), scale * (element.highest - offset)


def _encoded(array: Any, port: Port, argument: SSAValue) -> Any:
    element = type_of(argument).element
    if element.kind == "opaque" or not is_numeric(array):
        return array
    if port.perm is not None and len(port.perm) == array.ndim:
        array = array.transpose(port.perm)
    return np.asarray(numbers_at(port, array, element).encode(array, element), order="C")


def _named(names: Sequence[str | None], original: Original) -> list[SSAValue]:
    for name in names:
        if name not in original.by_name:
            raise SignatureMismatch(f"has a tensor named {name!r}, which the original lacks")
    return [original.by_name[name] for name in names if name is not None]
