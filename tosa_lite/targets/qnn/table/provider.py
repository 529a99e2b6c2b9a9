"""The provider's list of operators, as onnxruntime-qnn 2.7 has it.

Of an operator that stands nowhere here, nothing is known.
"""

from __future__ import annotations

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.operators import SAME_AS_ONNX
from tosa_lite.lowering.converters import operator_name
from tosa_lite.targets.qnn.table.accepted import Ranks, ranks
from tosa_lite.targets.qnn.table.row import DataType as T

# The provider makes of each the `qnn` ops that we make of it, so their rows decide.
TRANSLATED = frozenset(
    """
    Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast CastLike Ceil Clip Concat Conv
    ConvTranspose Cos DepthToSpace DequantizeLinear Div Dropout Einsum Equal Exp Expand Flatten
    Floor Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool Greater
    GreaterOrEqual GroupNormalization HardSigmoid HardSwish Identity LayerNormalization LeakyRelu
    Less LessOrEqual Log LogSoftmax MatMul Max MaxPool Mean Min Mul Neg Not Or PRelu Pad Pow
    QuantizeLinear RMSNormalization Reciprocal ReduceMax ReduceMean ReduceMin ReduceSum Relu Reshape
    Resize Round Scatter ScatterElements ScatterND Sigmoid Sin Slice Softmax Softplus SpaceToDepth
    Split Sqrt Squeeze Sub Sum Tanh Tile TopK Transpose Unsqueeze Upsample Where Xor
    com.microsoft.Gelu
    """.split()  # noqa: SIM905
)

_REALS = [T.FLOAT, T.U8, T.I8, T.U16, T.I16]

# It has forms of its own for these, which the `qnn` dialect lacks. Other types and ranks fail.
OWN_FORMS: dict[str, Ranks] = {
    "Atan": ranks([T.FLOAT, T.U8, T.I8, T.U16]),
    "Attention": ranks(_REALS),
    "CumSum": ranks([T.FLOAT, T.U16, T.I32, T.I64]),
    "Elu": ranks(_REALS),
    "GRU": ranks(_REALS),
    "GridSample": ranks([T.FLOAT], [T.U8, T.U16]),
    "InstanceNormalization": ranks(_REALS),
    "IsNaN": ranks(_REALS),
    "LRN": ranks([T.FLOAT, T.U8]),
    "LSTM": ranks(_REALS),
    "LpNormalization": ranks(_REALS),
    "LpPool": ranks(_REALS),
    "OneHot": ranks([T.I32, T.I64]),
    "QLinearConv": ranks([T.BARE]),
    "QLinearMatMul": ranks([T.BARE]),
    "ReduceL2": ranks(_REALS),
    "ReduceLogSumExp": ranks([T.FLOAT]),
    "RoiAlign": ranks(_REALS),
    "RotaryEmbedding": ranks(_REALS),
    "Selu": ranks(_REALS),
    "SimplifiedLayerNormalization": ranks([T.FLOAT, T.U8, T.U16]),
    "Sign": ranks([T.FLOAT, T.U8, T.I8, T.U16]),
    "Swish": ranks(_REALS),
    "Tan": ranks(_REALS),
    "com.microsoft.FusedMatMul": ranks([T.FLOAT, T.U8, T.U16]),
    "com.microsoft.QuickGelu": ranks([T.FLOAT, T.U8, T.U16]),
    "ThresholdedRelu": ranks(_REALS[1:], [T.FLOAT]),
}

# It refuses these in every form, unless they are part of a pattern that it knows.
LACKED = frozenset(
    """
    Acos Acosh AffineGrid Asin Asinh Atanh BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr
    BitwiseXor Celu CenterCropPad Col2Im Compress ConstantOfShape ConvInteger Cosh CumProd DFT
    DeformConv Det Erf EyeLike GlobalLpPool Hardmax IsInf Loop MatMulInteger MaxUnpool
    MeanVarianceNormalization RNN Range ReduceL1 ReduceLogSum ReduceProd ReduceSumSquare
    ReverseSequence Scan Shrink Sinh Size Softsign Trilu Unique
    """.split()  # noqa: SIM905
)


def operator_of(node: onnx.OnnxOp) -> str:
    """The name under which a node stands in this table."""
    is_standard = not node.op_domain or (node.op_domain, node.op_type) in SAME_AS_ONNX
    return operator_name("" if is_standard else node.op_domain, node.op_type)
