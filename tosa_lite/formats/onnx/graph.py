"""Writes the nodes of an ONNX graph. Tensors go by their names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto
from xdsl.ir import SSAValue

from tosa_lite.dialects.onnx import element_code
from tosa_lite.formats.onnx.node_attributes import write_attribute
from tosa_lite.formats.onnx.protos import all_nodes, names_read, subgraphs
from tosa_lite.formats.onnx.weights import Weights
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import BY_NAME, F16, F32, F64, I64, Element

T = TypeVar("T")
_MAX_WRITTEN_SPLAT = 1 << 16  # elements; a larger one is filled in when the model runs
_FIRST_OPSET_WITH_ANY_CONSTANT = 9  # before it, Constant holds only floats, and none is filled in


class NeedsOpset(Exception):
    """The export starts again, at this opset."""

    def __init__(self, opset: int) -> None:
        self.opset = opset


def at_least_opset(opset: int, write: Callable[[int], T]) -> T:
    """Calls `write` with `opset`, and again with each later one that it turns out to need."""
    while True:
        try:
            return write(opset)
        except NeedsOpset as need:
            opset = need.opset


def onnx_element(element: Element) -> Element:
    """The ONNX element type that holds the values of one of TOSA's: i4 in i8, i48 in i64."""
    element = element.storage
    if not element.is_integer:
        return element
    bits = max(8, 1 << (element.bits - 1).bit_length())
    return BY_NAME[f"{'ui' if element.kind == 'uint' else 'i'}{bits}"]


def is_cast_only(element: Element) -> bool:
    """A float that ONNX Runtime only converts, such as bf16: ops on it run in f32."""
    return element.is_float and element not in (F16, F32, F64)


@dataclass
class Shared:
    """What the graphs of one model have in common."""

    opsets: dict[str, int]
    reserved: set[str]  # every name that the module records, and those made since
    lists_initializers: bool = False  # before IR 4, each must also be an input
    may_fill_splats: bool = True  # when the model runs, by ConstantOfShape
    weights: Weights = field(default_factory=Weights)
    names: dict[SSAValue, str] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    constant_names: dict[Constant, str] = field(default_factory=dict)
    transposes: dict[str, tuple[str, tuple[int, ...]]] = field(default_factory=dict)
    invented: set[str] = field(default_factory=set)
    renames: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    prefix: str = ""  # of new names: the node that is being rewritten


class GraphWriter:
    def __init__(self, shared: Shared, outer: GraphWriter | None = None) -> None:
        self.shared = shared
        self.proto = GraphProto()
        self._outer = outer
        self._nodes: list[tuple[NodeProto, bool]] = []  # with whether it stays even if unused
        self._defined: set[str] = set()
        self._made_here: set[str] = set()
        self._transposed: dict[tuple[str, tuple[int, ...]], str] = {}

    @property
    def opset(self) -> int:
        return self.shared.opsets[""]

    def require_opset(self, opset: int) -> None:
        if self.opset < opset:
            raise NeedsOpset(opset)

    # Names

    def name(self, value: SSAValue) -> str:
        """The tensor of a value that has been written."""
        return self.shared.names[value]

    def bind(self, values: Iterable[SSAValue], names: Iterable[str]) -> None:
        self.shared.names.update(zip(values, names, strict=True))

    def fresh(self, stem: str) -> str:
        shared, stem = self.shared, self.shared.prefix + stem
        while True:
            shared.counts[stem] = count = shared.counts.get(stem, 0) + 1
            if (name := f"{stem}_{count}") not in shared.reserved:
                shared.reserved.add(name)
                shared.invented.add(name)
                return name

    def _sees(self, name: str) -> bool:
        return name in self._defined or (self._outer is not None and self._outer._sees(name))

    def claim(self, name: str) -> str:
        """A recorded name for a new tensor, or another if that one is taken."""
        name = self.fresh(name or "value") if not name or self._sees(name) else name
        self._defined.add(name)
        return name

    def maker_of(self, name: str) -> GraphWriter:
        """This graph, or the one around it that has the tensor."""
        is_here = name in self._made_here or name in self._defined
        return self if is_here or self._outer is None else self._outer.maker_of(name)

    def suggest(self, name: str, wanted: str) -> bool:
        """Renames a tensor that we made, if `wanted` is free. Returns whether it has that name."""
        shared = self.shared
        if name not in self._made_here and self._outer is not None:
            return self._sees(name) and name == wanted
        if name in self._made_here and name not in shared.renames and not self._sees(wanted):
            shared.renames[name] = self.claim(wanted)
        return shared.renames.get(name, name) == wanted

    def output(self, name: str, wanted: str) -> str:
        """Makes a tensor an output of this graph, under the name that is returned."""
        if wanted and self.suggest(name, wanted):
            return wanted
        wanted = self.claim(wanted)
        self.keep(NodeProto(op_type="Identity", input=[name], output=[wanted]))
        return wanted

    # Nodes

    def keep(self, node: NodeProto) -> None:
        """Adds a finished node, which stays whether or not it is used."""
        self._nodes.append((node, True))
        self._made_here.update(self.shared.invented.intersection(node.output))

    def nodes(
        self, op_type: str, /, *inputs: str, outputs: int = 1, domain: str = "", **attrs: Any
    ) -> list[str]:
        """An attribute that is None is left out, and so is the node if nothing uses it."""
        names = [self.fresh(op_type) for _ in range(outputs)]
        node = NodeProto(op_type=op_type, input=inputs, output=names, name=names[0])
        if domain:
            node.domain = domain
            self.shared.opsets.setdefault(domain, 1)
        for key, value in sorted(attrs.items()):
            if isinstance(value, GraphProto):
                attribute = node.attribute.add(name=key)
                attribute.type = attribute.GRAPH
                attribute.g.CopyFrom(value)
            elif value is not None:
                value = value.tolist() if isinstance(value, np.ndarray) else value
                write_attribute(node.attribute.add(name=key), value, self.shared.weights.store)
        self._nodes.append((node, False))
        self._made_here.update(names)
        return names

    def node(self, op_type: str, /, *inputs: str, **attrs: Any) -> str:
        return self.nodes(op_type, *inputs, **attrs)[0]

    # Constants

    def const(self, values: Constant | Array, element: Element | None = None) -> str:
        """It is written only if it is used, and only once."""
        if not isinstance(values, Constant):
            values = Constant.of_array(np.asarray(values), element)
        if values.is_elided:
            raise Invalid("has weights that were left out of the file")
        storage = onnx_element(values.type.element)
        if element_code(storage) is None or storage.kind == "opaque":
            raise Invalid(f"has a constant of type {values.type}, which ONNX lacks")
        if storage.bits != values.type.element.bits:
            values = Constant.of_array(values.array(), storage)
        elif storage != values.type.element:
            values = values.with_type(values.type._replace(element=storage))
        shared = self.shared
        if values not in shared.constant_names:
            shared.constant_names[values] = name = self.fresh("const")
            shared.constants[name] = values
        return shared.constant_names[values]

    def ints(self, values: Iterable[int]) -> str:
        return self.const(Constant.of_values([int(value) for value in values], I64))

    def contents(self, name: str) -> Array | None:
        """The values of a tensor that `const` made."""
        constant = self.shared.constants.get(name)
        return None if constant is None else constant.array()

    # Layout and types

    def transpose(self, name: str, perm: Sequence[int]) -> str:
        """Merges with the transpose that made `name`, and folds a constant."""
        perm = tuple(perm)
        if name in self.shared.transposes:
            name, first = self.shared.transposes[name]
            perm = tuple(first[axis] for axis in perm)
        if perm == tuple(range(len(perm))):
            return name
        if (values := self.contents(name)) is not None:
            return self.const(values.transpose(perm))
        if (name, perm) not in self._transposed:
            self._transposed[name, perm] = result = self.node("Transpose", name, perm=perm)
            self.shared.transposes[result] = (name, perm)
        return self._transposed[name, perm]

    def reshape(self, name: str, shape: Sequence[int]) -> str:
        if (values := self.contents(name)) is not None:
            return self.const(values.reshape(tuple(shape)))
        if 0 in shape:
            self.require_opset(14)
        return self.node("Reshape", name, self.ints(shape), allowzero=1 if 0 in shape else None)

    def cast(self, name: str, element: Element) -> str:
        """ONNX's Cast: floats are truncated, and integers keep their low bits."""
        element = onnx_element(element)
        code = element_code(element)
        if code is None:
            raise Invalid(f"needs the element type {element}, which ONNX lacks")
        if (values := self.contents(name)) is not None:
            with np.errstate(all="ignore"):
                return self.const(values.astype(element.dtype), element)
        is_fp8 = element.is_float and element.bits == 8
        return self.node("Cast", name, to=code, saturate=0 if is_fp8 else None)

    # The end

    def finish(self) -> GraphProto:
        """Drops what we made and nothing uses. The main graph gets the constants of all."""
        needed, nodes = {info.name for info in self.proto.output}, []
        renames = self.shared.renames
        for node, stays in reversed(self._nodes):
            if stays or any(n in needed or renames.get(n) in needed for n in node.output):
                needed.update(names_read(node))
                nodes.append(node)
        if self._outer is None:
            for name, constant in self.shared.constants.items():
                if name in needed:
                    self._write_constant(name, constant)
        self.proto.node.extend(reversed(nodes))
        if self._outer is None and renames:
            _rename(self.proto, renames)
        return self.proto

    def _write_constant(self, name: str, constant: Constant) -> None:
        store, view = self.shared.weights.store, constant.type
        has_nodes = self.opset >= _FIRST_OPSET_WITH_ANY_CONSTANT
        may_fill = has_nodes and self.shared.may_fill_splats and not is_cast_only(view.element)
        if constant.is_splat and view.size > _MAX_WRITTEN_SPLAT and may_fill:
            sizes, one = self.fresh("const"), constant.with_type(view._replace(shape=(1,)))
            self._write_constant(sizes, Constant.of_values(view.dims, I64))
            node = self.proto.node.add(op_type="ConstantOfShape", input=[sizes], output=[name])
            write_attribute(node.attribute.add(name="value"), one, store)
        elif self.shared.lists_initializers and has_nodes:  # the inputs stay as they were
            node = self.proto.node.add(op_type="Constant", output=[name])
            write_attribute(node.attribute.add(name="value"), constant, store)
        else:
            tensor: TensorProto = self.proto.initializer.add(name=name)
            store(tensor, constant)


def _rename(graph: GraphProto, renames: dict[str, str]) -> None:
    for node in all_nodes(graph.node):
        for names in (node.input, node.output):
            if not renames.keys().isdisjoint(names):
                names[:] = [renames.get(name, name) for name in names]
        for inner in subgraphs(node):
            for info in inner.output:
                info.name = renames.get(info.name, info.name)
