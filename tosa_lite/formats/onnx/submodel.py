"""Models made of some of another's nodes, between tensors that keep their names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from onnx import GraphProto
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx import base
from tosa_lite.evaluation.signature import entry_function, input_names, output_names
from tosa_lite.formats.onnx.protos import packed, unpacked
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import VerifyError, about
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import defining_op, is_constant
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import erase, insert, operands_of, ops_of, replace_uses, set_type


class Submodels:
    """Raises `VerifyError` for a program whose tensors have no names."""

    def __init__(self, model: ModuleOp) -> None:
        self._model = model
        self._function = function = entry_function(model)
        *ops, ending = ops_of(function.body.blocks[0])
        self.nodes = [op for op in ops if not isinstance(op, onnx.Unused)]
        self.outputs = list(operands_of(ending))
        self._names = dict[SSAValue, str | None](zip(function.args, input_names(function)))
        for node in self.nodes:
            self._names.update(zip(node.results, _result_names(node)))
        self._names.update(zip(self.outputs, output_names(function)))
        has_only_nodes = all(isinstance(op, onnx.OnnxOp) or is_constant(op) for op in ops)
        if not (has_only_nodes and all(map(self.has_name, (*function.args, *self.outputs)))):
            problem = "has tensors without names: only a model from an ONNX file can be split"
            raise VerifyError(about(function, problem))

    def has_name(self, value: SSAValue) -> bool:
        """Those of the nodes that calibrating adds have none."""
        return bool(self._names.get(value))

    def needed_for(
        self, outputs: Sequence[SSAValue], is_given: Callable[[SSAValue], bool]
    ) -> set[SSAValue]:
        """The values that `outputs` follow from, back to those that are given."""
        needed, pending = set(outputs), list(outputs)
        while pending:
            value = pending.pop()
            if (node := defining_op(value)) is not None and not is_given(value):
                new = set(values_read_by(node)) - needed
                needed |= new
                pending += new
        return needed

    def whole(self, exact_type: Callable[[SSAValue], Tensor]) -> ModuleOp:
        """A copy of the model, whose tensors have these types."""
        return self._copy(exact_type)[0]

    def _copy(
        self, exact_type: Callable[[SSAValue], Tensor]
    ) -> tuple[ModuleOp, dict[SSAValue, SSAValue]]:
        copies: dict[SSAValue, SSAValue] = {}
        module = self._model.clone(copies)
        for value in (result for node in self.nodes for result in node.results):
            if exact_type(value) != type_of(value):
                set_type(copies[value], type_from(exact_type(value)))
        function, outputs = entry_function(module), [copies[x].type for x in self.outputs]
        function.function_type = FunctionType.from_lists(function.body.block.arg_types, outputs)
        return module, copies

    def extracted(
        self,
        inputs: Sequence[SSAValue],
        outputs: Sequence[SSAValue],
        constants: Mapping[SSAValue, Constant],
        exact_type: Callable[[SSAValue], Tensor],
    ) -> ModuleOp:
        """It takes those of the model's own inputs that it reads, and then `inputs`."""
        given = {*inputs, *constants}
        needed = self.needed_for(outputs, given.__contains__)
        module, copies = self._copy(exact_type)
        function = entry_function(module)
        block = function.body.blocks[0]
        *ops, ending = ops_of(block)
        ending.operands = [copies[value] for value in outputs]

        for value in inputs:
            replace_uses(copies[value], block.insert_arg(copies[value].type, len(block.args)))
        for value, constant in constants.items():
            node = defining_op(copies[value])
            assert node is not None
            stored = onnx.constant_node(constant, self._names.get(value))
            stored.location = node.location
            insert(block, stored, before=node)
            replace_uses(copies[value], stored.results[0])
        computed = {copies[value] for value in needed - given}
        for op in reversed(ops):
            if computed.isdisjoint(op.results):
                erase(op)
        for argument in self._function.args:
            if argument not in needed:
                block.erase_arg(copies[argument])  # type: ignore[arg-type]

        own_inputs = [argument for argument in self._function.args if argument in needed]
        function.function_type = FunctionType.from_lists(block.arg_types, ending.operand_types)
        function.arg_attrs = self._notes([*own_inputs, *inputs])
        function.res_attrs = self._notes(outputs)
        inner = needed.difference(inputs, outputs)
        _keep_value_infos(function, {self._names.get(value) for value in inner})
        return module

    def _notes(self, values: Sequence[SSAValue]) -> ArrayAttr[DictionaryAttr]:
        """What the model declared of its own inputs and outputs, and else the name."""
        function = self._function
        declared = dict(zip(self.outputs, function.res_attrs or ()))
        declared.update(zip(function.args, function.arg_attrs or ()))
        return ArrayAttr(declared.get(x) or _named(str(self._names[x])) for x in values)


def _named(name: str) -> DictionaryAttr:
    entries: dict[str, Attribute] = {base.VALUE_NAME: StringAttr(name)}
    return DictionaryAttr(entries)


def _result_names(node: Operation) -> Sequence[str | None]:
    if not isinstance(node, onnx.OnnxOp):
        return ()
    return node.note(base.OUTPUT_NAMES) or [node.note(base.INITIALIZER)]


def _keep_value_infos(function: FuncOp, names: set[str | None]) -> None:
    graph = unpacked(GraphProto, onnx.to_python(function.attributes.get(base.PROTO)))
    kept = GraphProto(value_info=[info for info in graph.value_info if info.name in names])
    if len(kept.value_info) < len(graph.value_info):
        graph.ClearField("value_info")
        graph.MergeFrom(kept)
        function.attributes[base.PROTO] = onnx.to_attribute(packed(graph))
