"""A function's inputs and outputs, as its caller sees them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from tosa_lite.evaluation.ports import Port, input_ports, output_ports
from tosa_lite.evaluation.signature import input_names, output_names
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, view_of


class Terminal(NamedTuple):
    """One input or output."""

    name: str
    type: Tensor
    port: Port

    @property
    def perm(self) -> Shape:
        return self.port.perm or tuple(range(self.type.rank))


class Interface(NamedTuple):
    inputs: Sequence[Terminal]
    outputs: Sequence[Terminal]


def interface_of(function: FuncOp) -> Interface:
    """A tensor without a name has the one that it gets in an ONNX file."""

    def terminals(
        role: str, names: Iterable[str | None], types: Iterable[Attribute], ports: Iterable[Port]
    ) -> list[Terminal]:
        found = []
        for index, (name, value_type, port) in enumerate(zip(names, types, ports)):
            tensor = view_of(value_type)
            if not tensor.is_tensor or tensor.shape is None or tensor.element.kind == "opaque":
                problem = f"has {role} {index} of type {tensor}"
                wanted = "--io-spec describes tensors of numbers whose rank is known"
                raise VerifyError(about(function, f"{problem}, but {wanted}"))
            found.append(Terminal(name or f"{role}_{index}", tensor, port))
        return found

    signature = function.function_type
    return Interface(
        terminals("input", input_names(function), signature.inputs, input_ports(function)),
        terminals("output", output_names(function), signature.outputs, output_ports(function)),
    )


def as_json(interface: Interface) -> str:
    """A line for each tensor."""
    lists = []
    for key, terminals in interface._asdict().items():
        lines = ",".join(f"\n    {json.dumps(_entry(terminal))}" for terminal in terminals)
        lists.append(f'  "{key}": [{lines}\n  ]')
    return "{\n" + ",\n".join(lists) + "\n}\n"


def _entry(terminal: Terminal) -> dict[str, Any]:
    tensor, port = terminal.type, terminal.port
    entry: dict[str, Any] = {
        "name": terminal.name,
        "shape": [None if size == DYNAMIC else size for size in tensor.dims],
        "dtype": tensor.element.dtype.name,
        "perm": terminal.perm,
    }
    if port.scale is not None:
        entry |= {"scale": port.scale, "zero_point": port.zero_point}
    if port.offset:
        entry["offset"] = port.offset
    return entry
