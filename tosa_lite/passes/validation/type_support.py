"""Which element types each operator takes, and what an implementation needs for them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.elements import Element
from tosa_lite.passes.validation.target import DRAFT, EITHER_PROFILE, Target

Signature = tuple[str, ...]

# A line lists operators, and the lines under it their signatures, in the order of `signature_of`.
# "a|b" is either type, "=" repeats the first, and after ":" comes what is needed besides what the
# types themselves need. Without that, a signature of the usual integers alone needs pro_int.
_TABLE = """
logical_not logical_and logical_or logical_xor reduce_all reduce_any
    i1 : any
ceil cos erf exp floor log pow reciprocal reduce_product rsqrt sigmoid sin tanh add sub
abs maximum minimum equal greater greater_equal reduce_sum reduce_max reduce_min negate
select clamp max_pool2d max_pool2d_adaptive
    FLOAT
add sub intdiv
    i32|i64 : any
abs maximum minimum equal greater greater_equal reduce_sum clz
    i32|i64
bitwise_not bitwise_and bitwise_or bitwise_xor arithmetic_right_shift
reduce_max reduce_min negate select
    INT|i64
logical_left_shift logical_right_shift
    INT|i64 : any
select
    i1 : any
clamp max_pool2d max_pool2d_adaptive
    i8
    i16 : int16
max_pool2d max_pool2d_adaptive
    FP8
const identity dim
    i1|INT|i64|FP8|FLOAT : any
const identity
    i4|i48
concat pad reshape reverse slice tile transpose
    i1|i64|FP8|FLOAT : any
    i8|i32
    i8|i32 : draft
pad reshape reverse slice tile transpose
    i16
    i16 : draft
concat
    i16 : draft int16
variable variable_read variable_write
    i8|f16|f32
fft2d rfft2d
    f32 : fft
mul
    i8|i16 i32
    i32|i64|FLOAT = : any
table
    i8 i8 i8
    i16 i16 i32 : int16
argmax argmin
    i8|FP8|FLOAT i32
    i16 i32 : int16
    INT|i64|FP8|FLOAT i64
gather scatter row_gather
    INT|FP8|FLOAT i32
    i1|INT|FP8|FLOAT i32|i64 : draft
    i64 i64
row_gather
    i64 i32
avg_pool2d avg_pool2d_adaptive
    i8 i32
    i16 i32 : int16
    FP8|f16 f16
    FLOAT f32
resize
    i8 i8|i32
    i16 i16|i48 : int16
    FLOAT =
    FP8 = : draft
rescale
    INT|i48 INT
cast
    i1 INT
    INT i1|FLOAT
    i8 i16|i32
    i16 i8|i32
    i32 i8|i16
    FLOAT INT|FP8
    FP8 FLOAT
    f16|bf16 f32
    f32 f16|bf16
    i1|i32 i64
    i64 i1|i32
    i1 f32 : draft
    f32 i1 : draft
matmul matmul_t
    i8 i8 i32
    i16 i16 i48
    f16 f16 f16
    FLOAT = f32
matmul
    FP8 = f16
    FP8 FP8 f16|f32 : draft
matmul_t
    FP8|FLOAT FP8|FLOAT f32
    FP8|f16|bf16 FP8|bf16 bf16
    FP8|bf16 f16 bf16
conv2d conv3d transpose_conv2d depthwise_conv2d
    i8 i4|i8 i32 i32 i32
    i16 i8 i48 i48 i48
    FP8|f16 = f16 f16 f16
    FLOAT = = f32 =
    FP8 = f32 f32 f32 : draft
conv2d conv3d transpose_conv2d
    FP8|f16 FP8|f16 f16 f16|f32 f16 : draft
    FP8|bf16 FP8|bf16 bf16 bf16|f32 bf16 : draft
    FP8|FLOAT FP8|FLOAT f32 f32 f32 : draft
"""
_GROUPS = {"INT": "i8|i16|i32", "FLOAT": "f16|bf16|f32", "FP8": "f8E4M3FN|f8E5M2"}
_TAGS = {"any": EITHER_PROFILE, "draft": DRAFT}

NEEDS_OF_TYPE: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("i1", "i8", "i16", "i32", "shape"), ()),
    "i4": ("int4",),
    "i48": ("int16",),
    "i64": ("int64", DRAFT),
    "f16": ("pro_fp",),
    "f32": ("pro_fp",),
    "bf16": ("bf16",),
    "f8E4M3FN": ("fp8e4m3",),
    "f8E5M2": ("fp8e5m2",),
}
_MICROSCALING_TYPES = ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU", "mxi8", "!tosa.")

_NEEDS_OF_OPERATOR: dict[type[Operation], tuple[str, ...]] = {
    **dict.fromkeys((tosa.MaxPool2dAdaptive, tosa.AvgPool2dAdaptive), (DRAFT,)),
    **dict.fromkeys((tosa.ArgMin, tosa.MatMulT, tosa.RowGather), (DRAFT,)),
    **dict.fromkeys((tosa.Dim, tosa.ConcatShape, tosa.SliceShape), (DRAFT, "shape")),
    **dict.fromkeys((tosa.AssertEqualShape, tosa.ShapeArithmetic), (DRAFT, "shape")),
    **dict.fromkeys((tosa.Variable, tosa.VariableAccess), ("variable",)),
    tosa.ControlFlow: ("controlflow",),
    tosa.BlockScaled: (DRAFT,),
}


@cache
def _rows() -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    operators: list[str] = []
    after_row = False
    for line in _TABLE.strip().splitlines():
        is_row = line.startswith(" ")
        if is_row:
            for name in operators:
                rows.setdefault(f"tosa.{name}", []).append(line)
        else:
            operators = line.split() if after_row else operators + line.split()
        after_row = is_row
    return rows


def _expand(row: str) -> Iterator[tuple[Signature, set[str]]]:
    for group, members in _GROUPS.items():
        row = row.replace(group, members)
    columns, _, tags = row.partition(":")
    for choice in product(*(column.split("|") for column in columns.split())):
        signature = tuple(choice[0] if name == "=" else name for name in choice)
        needs = {_TAGS.get(tag, tag) for tag in tags.split()}
        needs.update(need for name in signature for need in NEEDS_OF_TYPE[name])
        yield signature, needs or {"pro_int"}


@cache
def _ways(name: str) -> dict[Signature, list[set[str]]]:
    """For each signature of an operator, the sets of needs of which one must be met."""
    ways: dict[Signature, list[set[str]]] = {}
    for row in _rows()[name]:
        for signature, needs in _expand(row):
            ways.setdefault(signature, []).append(needs)
    return ways


def _name(of: SSAValue | Element) -> str:
    return (of if isinstance(of, Element) else type_of(of).element).storage.name


def signature_of(op: tosa.TosaOp) -> dict[str, str]:
    """The element types that the shape rule leaves open, each under the name of its role."""
    roles: dict[str, SSAValue | Element]
    if isinstance(op, tosa.Convolution):
        roles = {"input": op.input, "weight": op.weight, "bias": op.bias}
        roles |= {"accumulator": op.acc_type, "result": op.output}
    elif isinstance(op, tosa.AvgPool2d | tosa.AvgPool2dAdaptive):
        roles = {"input": op.input, "accumulator": op.acc_type}
    elif isinstance(op, tosa.MatrixProduct):
        roles = {"a": op.a, "b": op.b, "result": op.output}
    elif isinstance(op, tosa.Table):
        roles = {"input": op.input1, "table": op.table, "result": op.output}
    elif isinstance(op, tosa.Gather | tosa.RowGather | tosa.Scatter):
        roles = {"values": op.operands[0], "indices": op.indices}
    elif isinstance(op, tosa.ArgExtreme | tosa.Mul | tosa.Resize | tosa.Cast | tosa.Rescale):
        roles = {"input": op.operands[0], "result": op.output}
    elif isinstance(op, tosa.Comparison | tosa.Dim | tosa.VariableWrite):
        roles = {"": op.input1}
    else:
        roles = {"": op.element if isinstance(op, tosa.Variable) else op.results[0]}
    return {role: _name(of) for role, of in roles.items()}


def is_microscaling(name: str) -> bool:
    return name.startswith(_MICROSCALING_TYPES)


def unsupported(op: tosa.TosaOp, target: Target) -> str | None:
    """Why the target lacks this operator, or lacks it for these element types."""
    for family in _NEEDS_OF_OPERATOR.keys() & type(op).__mro__:
        if lacking := target.lacks(_NEEDS_OF_OPERATOR[family]):
            return f"needs {lacking}"
    if op.name not in _rows():
        return "is not in the TOSA specification" if isinstance(op, tosa.ApplyScale) else None
    roles = signature_of(op)
    ways = _ways(op.name).get(tuple(roles.values()))
    if ways is not None and any(needs <= target.features for needs in ways):
        return None
    types = ", ".join(f"{role} {name}".strip() for role, name in roles.items())
    if ways is not None:
        nearest = min(ways, key=lambda needs: len(needs - target.features))
        return f"needs {target.lacks(nearest)} for {types}"
    return None if any(map(is_microscaling, roles.values())) else f"has no form for {types}"
