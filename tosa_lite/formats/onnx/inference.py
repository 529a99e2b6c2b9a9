"""The types of a node's results. ONNX's own rules give most, a node at a time.

A whole model is never handed over: that would copy its weights, fail beyond 2 GB, and spread the
wrong sizes that some versions of those rules give to pools.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping

import onnx
from xdsl.ir import Attribute, SSAValue

from tosa_lite.dialects.onnx import OnnxOp, VerifiedNode, is_absent
from tosa_lite.dialects.onnx.operators import SAME_AS_ONNX
from tosa_lite.dialects.onnx.types import UNKNOWN
from tosa_lite.dialects.onnx.versions import revisions
from tosa_lite.formats.onnx.corrections import corrected, types_of_if
from tosa_lite.formats.onnx.functions import function_key
from tosa_lite.formats.onnx.isolation import Failure, Isolated
from tosa_lite.formats.onnx.protos import (
    attribute_bytes,
    domain_of,
    first_line,
    names_read,
    schema_of,
)
from tosa_lite.formats.onnx.shape_values import ShapeValues, is_partial
from tosa_lite.formats.onnx.tensors import small_tensor
from tosa_lite.formats.onnx.value_types import could_be_same, read_type, type_proto
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.limits import MAX_RANK
from tosa_lite.ir.types import Tensor, merge_shapes, type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array

_NEVER_ABORT_NAMES = """
    Abs Add And ArgMax ArgMin BatchNormalization Cast Ceil Clip Concat ConstantOfShape Conv Cos
    DequantizeLinear Div Dropout Elu Equal Erf Exp Expand Flatten Floor Gather Gelu Gemm
    GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual HardSigmoid HardSwish Identity
    InstanceNormalization IsNaN LRN LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax
    MatMul Max Min Mod Mul Neg Not Or PRelu Pad Pow QuantizeLinear Range Reciprocal Relu Reshape
    Resize Round Shape Sigmoid Sin Slice Softmax Softplus Split Sqrt Squeeze Sub Sum Tanh Tile
    Transpose Unsqueeze Where Xor
"""
_NEVER_ABORT = frozenset(_NEVER_ABORT_NAMES.split())  # ONNX's rules for them only raise
_READ_NO_VALUES_NAMES = """
    Add BatchNormalization Clip Conv ConvTranspose DequantizeLinear Div Gemm InstanceNormalization
    LayerNormalization MatMul Mul PRelu Pow QuantizeLinear Sub
"""
_READ_NO_VALUES = frozenset(_READ_NO_VALUES_NAMES.split())  # their types follow from types alone
_OLDEST_IR_VERSION = 3  # that has opsets
_POSITIVE = ("strides", "dilations", "kernel_shape", "blocksize", "group", "num_outputs")


class Inference:
    def __init__(self, opsets: dict[str, int], ir_version: int) -> None:
        self.opsets = opsets
        self.values = ShapeValues()
        self.rules = Isolated(self._by_rule)
        self._earlier: dict[Hashable, list[Attribute]] = {}
        self._imports = [onnx.helper.make_opsetid(*entry) for entry in opsets.items()]
        self._context = onnx.checker.C.CheckerContext()
        self._context.ir_version = self._ir_version = min(
            max(ir_version, _OLDEST_IR_VERSION), onnx.IR_VERSION
        )
        self._context.opset_imports = opsets

    def result_types(
        self, op: OnnxOp, node: onnx.NodeProto, scope: Mapping[str, SSAValue], *, strict: bool
    ) -> list[Attribute]:
        """Raises `Invalid`; unless `strict`, only for what is wrong whatever the inputs are."""
        if op.regions or op.IS_CONSTANT or (spelled := attribute_bytes(node)) is None:
            return self._worked_out(op, node, scope, strict=strict)
        operands = [(type_of(x), self._bytes_read(op, x)) for x in operands_of(op)]
        outputs = tuple(map(bool, node.output))
        key = type(op), function_key(node), spelled, outputs, strict, *operands
        if key not in self._earlier:  # a model repeats its layers
            self._earlier[key] = self._worked_out(op, node, scope, strict=strict)
        return self._earlier[key]

    def _values_read(self, op: OnnxOp, operand: SSAValue) -> Array | None:
        """What is known of an operand's values, if the node's types may depend on them."""
        return None if op.OP_TYPE in _READ_NO_VALUES else self.values.of(operand)

    def _bytes_read(self, op: OnnxOp, operand: SSAValue) -> bytes | None:
        values = self._values_read(op, operand)
        return None if values is None else values.tobytes()

    def _worked_out(
        self, op: OnnxOp, node: onnx.NodeProto, scope: Mapping[str, SSAValue], *, strict: bool
    ) -> list[Attribute]:
        unknown: list[Attribute] = [UNKNOWN] * len(node.output)
        schema = self._schema(node)
        if schema is not None and not op.regions and not op.IS_CONSTANT:
            self._check(schema, node, op)
        if isinstance(op, VerifiedNode):
            op.check_opset(self.opsets[""])
            return [type_from(tensor) for tensor in op.computed_types()]
        if op.constant is not None:
            return [type_from(op.constant.type)]
        if op.name == "onnx.If" and len(op.regions) == 2:
            return types_of_if(op, self.values)
        inputs = {name: scope[name] for name in names_read(node) if name in scope}
        if any(value.type == UNKNOWN for value in inputs.values()):
            return unknown
        if schema is None:
            from tosa_lite.from_onnx.node import output_types  # spares start-up

            return unknown if op.regions else output_types(op)
        try:
            inferred = self._inferred(op, node, inputs)
        except Failure as error:
            if strict and not op.regions and self._is_authority(schema, node):
                raise Invalid(f"is not valid: {_reason(error)}") from None
            return unknown
        types = [read_type(inferred[name]) if name in inferred else UNKNOWN for name in node.output]
        return corrected(op, types, self.values)

    def _schema(self, node: onnx.NodeProto) -> onnx.defs.OpSchema | None:
        domain = domain_of(node)
        if (domain, node.op_type) in SAME_AS_ONNX:
            return schema_of(node.op_type, "", SAME_AS_ONNX[domain, node.op_type])
        return schema_of(node.op_type, domain, self.opsets[domain])

    def _is_authority(self, schema: onnx.defs.OpSchema, node: onnx.NodeProto) -> bool:
        """A model newer than the onnx package may use an operator in ways that it does not know."""
        opset = self.opsets.get("", 0)
        is_revised = not schema.domain and revisions(schema.name, schema.since_version, opset)
        is_newer = opset > onnx.defs.onnx_opset_version() or is_revised
        return not is_newer and not schema.deprecated and schema.domain == node.domain

    def _check(self, schema: onnx.defs.OpSchema, node: onnx.NodeProto, op: OnnxOp) -> None:
        for name, value in op.attrs.items():
            entries = value if isinstance(value, tuple) else (value,)
            if name in _POSITIVE and any(type(entry) is int and entry < 1 for entry in entries):
                raise Invalid(f"attribute '{name}' must be at least 1, not {value}")
        parts = op.attrs.get("num_outputs") if op.name == "onnx.Split" else None
        if parts not in (None, len(node.output)):  # onnx 1.19 does not notice
            raise Invalid(f"is not valid: it has {len(node.output)} outputs, and not {parts}")
        holds_tensors = any(attribute.HasField("t") for attribute in node.attribute)
        if self._is_authority(schema, node) and not holds_tensors:
            try:
                onnx.checker.check_node(node, self._context)
            except (onnx.checker.ValidationError, ValueError) as error:
                raise Invalid(f"is not valid: {_reason(error)}") from None

    def _inferred(
        self, op: OnnxOp, node: onnx.NodeProto, inputs: dict[str, SSAValue]
    ) -> dict[str, onnx.TypeProto]:
        types = {name: type_proto(value.type) for name, value in inputs.items()}
        data = {}
        for name, value in inputs.items():
            known = self._values_read(op, value)
            if known is not None and not is_partial(known):
                data[name] = small_tensor(Constant.of_array(known, type_of(value).element))
        call = self.rules.in_this_process if _is_safe_to_infer(op) else self.rules
        return call(node, types, data)

    def _by_rule(
        self,
        node: onnx.NodeProto,
        types: dict[str, onnx.TypeProto],
        data: dict[str, onnx.TensorProto],
    ) -> dict[str, onnx.TypeProto]:
        schema = self._schema(node)
        assert schema is not None
        return onnx.shape_inference.infer_node_outputs(
            schema, node, types, data, opset_imports=self._imports, ir_version=self._ir_version
        )


def _is_safe_to_infer(op: OnnxOp) -> bool:
    """Whether ONNX's rule is known not to abort on the node, so that it needs no child process."""
    kind, attrs = op.op_type, op.attrs
    if op.op_domain or not (kind in _NEVER_ABORT or kind.startswith("Reduce")):
        return False
    shapes = [type_of(value).shape for value in op.inputs if value is not None]
    ranks = [len(shape) for shape in shapes[:2] if shape is not None]
    if kind == "Conv" and len(set(ranks)) > 1:
        raise Invalid(f"has an input of rank {ranks[0]} and weights of rank {ranks[1]}")
    if kind in ("ConstantOfShape", "Expand", "Reshape") and shapes:
        if max(shapes[-1] or (0,)) > MAX_RANK:
            raise Invalid(f"has a shape of more than {MAX_RANK} sizes")
        return True
    has_sane_axis = attrs.get("axis", 0) in range(-MAX_RANK, MAX_RANK)
    return has_sane_axis and attrs.get("num_outputs", len(op.results)) == len(op.results)


def _reason(error: Exception) -> str:
    reason = first_line(error)
    return reason.partition("] ")[2] if reason.startswith("[") and "] " in reason else reason


def with_stored(op: OnnxOp, inferred: Attribute, stored: Attribute) -> Attribute:
    """Fills the gaps in an inferred type from the one that the model stores.

    Stored sizes go stale when a model's inputs are made dynamic, so they do not replace sizes that
    are unknown because an input's are.
    """
    if inferred == UNKNOWN:
        return stored
    view, other = view_of(inferred), view_of(stored)
    if not (view.is_tensor and other.is_tensor and could_be_same(inferred, stored)):
        return inferred
    operands = [type_of(value) for value in operands_of(op) if not is_absent(value)]
    if view.shape is not None and not all(tensor.is_static for tensor in operands):
        return inferred
    return type_from(Tensor(merge_shapes(view.shape, other.shape), view.element))
