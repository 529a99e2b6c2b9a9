"""The base class of the `onnx` ops: any node, carried with all that is needed to write it back.

The names below are part of the text format. docs/onnx.md lists what each holds.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from xdsl import irdl
from xdsl.dialects.builtin import DictionaryAttr, IntegerAttr
from xdsl.ir import Attribute, Operation, SSAValue

from tosa_lite.dialects.onnx.attributes import to_python
from tosa_lite.dialects.onnx.operators import SIZE_OPERANDS
from tosa_lite.dialects.onnx.types import is_absent
from tosa_lite.ir.assembly import SPELLINGS, OpReader, OpWriter
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Domain, Range
from tosa_lite.ir.op import Op
from tosa_lite.ir.operands import Operands, Results
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.ir.xdsl_internals import blocks_of, operands_of

NODE_NAME = "onnx_node_name"
OPSETS = "onnx.opsets"
INPUT_NAMES = "onnx.inputs"
OUTPUT_NAMES = "onnx.outputs"
GRAPHS = "onnx.graphs"
EXPANSION = "onnx.expansion"
FULL_CONSTANTS = "onnx.full_constants"
INLINE = "onnx.inline"
INITIALIZER = "onnx.initializer"
PROTO = "onnx.proto"
VALUE_NAME = "onnx.name"
DIM_PARAMS = "onnx.dim_params"
ESCAPE = "onnx.attribute."  # before an attribute's name that would read as one of ours

# For text that names no opset. It is the last at which ONNX Runtime has MaxRoiPool.
DEFAULT_OPSET = 21

_FORMS = {NODE_NAME: str, INITIALIZER: str, PROTO: str}
_LIST_FORMS = {INPUT_NAMES: str, OUTPUT_NAMES: str, GRAPHS: dict}


class OnnxOp(Op):
    """An ONNX node. Its attributes are the node's own, and its regions are its subgraphs."""

    traits = irdl.traits_def()

    IS_PURE: ClassVar[bool] = False
    PRINTS_GENERIC_IN: ClassVar[tuple[str, ...]] = SPELLINGS
    OP_TYPE: ClassVar[str] = ""
    VERSION: ClassVar[int | None] = None  # for a name such as `onnx.SqueezeV11`
    RESERVED: ClassVar[tuple[str, ...]] = (NODE_NAME,)

    all_operands = Operands()
    all_results = Results()

    @property
    def op_type(self) -> str:
        return self.OP_TYPE

    @property
    def op_domain(self) -> str:
        """Empty for ONNX's own operators."""
        return ""

    @property
    def opset(self) -> int:
        """The version of the node's domain that its module imports."""
        domain = self.op_domain
        return self.VERSION or opsets_of(self).get(domain, 1 if domain else DEFAULT_OPSET)

    @property
    def node_name(self) -> str:
        return self.note(NODE_NAME) or ""

    @property
    def attrs(self) -> dict[str, Any]:
        """The attributes that the node states, as `to_python` reads them. No defaults."""
        return {
            name.removeprefix(ESCAPE): to_python(attribute)
            for name, attribute in (self.attributes | self.properties).items()
            if name.startswith(ESCAPE) or not self.is_reserved(name)
        }

    @property
    def inputs(self) -> list[SSAValue | None]:
        """None stands for an optional input that is left out."""
        return [None if is_absent(value) else value for value in operands_of(self)]

    @property
    def outputs(self) -> list[SSAValue | None]:
        return [None if is_absent(value) else value for value in self.results]

    def input(self, index: int) -> SSAValue | None:
        operands = operands_of(self)
        return None if index >= len(operands) or is_absent(operands[index]) else operands[index]

    def note(self, name: str) -> Any:
        """One of the attributes that are ours and not the node's, or None."""
        return to_python(self.attributes.get(name, self.properties.get(name)))

    @classmethod
    def is_reserved(cls, name: str) -> bool:
        return "." in name or name in cls.RESERVED

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        is_size = index in SIZE_OPERANDS.get(self.OP_TYPE, ())
        return Range(1, 3) if is_size else None

    def inferred_types(self) -> Sequence[Tensor]:
        return [type_of(result) for result in self.results]

    def check(self) -> None:
        for name, attribute in (self.attributes | self.properties).items():
            if name in _FORMS and type(to_python(attribute)) is not _FORMS[name]:
                raise Invalid(f"attribute '{name}' must be a string")
            if name in _LIST_FORMS and not is_list_of(to_python(attribute), _LIST_FORMS[name]):
                entries = "strings" if _LIST_FORMS[name] is str else "dictionaries"
                raise Invalid(f"attribute '{name}' must be a list of {entries}")
        if any(len(blocks_of(region)) != 1 for region in self.regions):
            raise Invalid("expects one block in each region")
        self.check_node(self.attrs)

    def check_node(self, attrs: dict[str, Any]) -> None:
        """For the operators that we know more of than their names. Raises `Invalid`."""

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        reader.fail(f'expected the generic form, "{cls.name}"(...)')

    def write(self, writer: OpWriter) -> None:
        raise NotImplementedError("a node is printed in the generic form")

    print = Operation.print  # by which xDSL's printer knows that there is no custom form


def is_list_of(value: Any, kind: type) -> bool:
    return type(value) is tuple and all(type(entry) is kind for entry in value)


def opsets_of(op: Operation) -> dict[str, int]:
    """The versions, by domain, that the module around an op imports."""
    holder: Operation | None = op
    while holder is not None:
        stated: Attribute | None = holder.attributes.get(OPSETS)
        if isinstance(stated, DictionaryAttr):
            return {
                "" if domain == "ai.onnx" else domain: version.value.data
                for domain, version in stated.data.items()
                if isinstance(version, IntegerAttr)
            }
        holder = holder.parent_op()
    return {}
