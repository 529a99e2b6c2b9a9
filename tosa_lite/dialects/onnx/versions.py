"""The opsets in which ONNX revised its operators, kept here so that no installed onnx decides."""

from __future__ import annotations

NEWEST_OPSET = 29  # of onnx 1.24

_REVISED_IN = {
    8: "Max MaxPool Mean Min Sum",
    9: "BatchNormalization Cast Constant Flatten Gemm Greater Less MatMul PRelu Scan Upsample",
    10: "AveragePool Dropout MaxPool Slice TopK Upsample",
    11: """
        ArgMax ArgMin AveragePool Clip Compress Concat Constant Conv ConvTranspose DepthToSpace
        Equal Flatten Gather Gemm Hardmax If LogSoftmax Loop LpPool MaxPool MaxUnpool
        NonMaxSuppression OneHot Pad ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
        ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Resize Scan Scatter Slice Softmax
        Split Squeeze TopK Unsqueeze
    """,
    12: "ArgMax ArgMin Clip Constant Dropout GatherND Max MaxPool Min Pow ReduceMax ReduceMin",
    13: """
        Abs Add ArgMax ArgMin Cast Ceil Clip Concat Constant DepthToSpace DequantizeLinear Div
        Dropout Equal Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gemm Greater
        Hardmax Identity If IsNaN LRN Less Log LogSoftmax Loop MatMul Max Mean
        MeanVarianceNormalization Min Mod Mul Neg NegativeLogLikelihoodLoss NonZero Pad Pow
        QuantizeLinear Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
        ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize
        ScatterElements ScatterND Shape Sigmoid Sign Size Slice Softmax SoftmaxCrossEntropyLoss
        SpaceToDepth Split Sqrt Squeeze Sub Sum Tanh Tile Transpose Unsqueeze
    """,
    14: "Add BatchNormalization CumSum Div GRU Identity LSTM Mul RNN Relu Reshape Sub",
    15: "BatchNormalization Pow Shape",
    16: """
        GreaterOrEqual Identity If LeakyRelu LessOrEqual Loop PRelu RoiAlign Scan ScatterElements
        ScatterND Where
    """,
    18: """
        LpPool OptionalGetElement OptionalHasElement Pad ReduceL1 ReduceL2 ReduceLogSum
        ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare Resize
        ScatterElements ScatterND Split
    """,
    19: """
        AveragePool Cast CastLike Constant DequantizeLinear Equal Identity If Loop Pad
        QuantizeLinear Reshape Resize Scan Shape Size
    """,
    20: "ConstantOfShape DFT GridSample IsInf IsNaN ReduceMax ReduceMin",
    21: """
        Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten GroupNormalization Identity
        If Loop Pad QLinearMatMul QuantizeLinear Reshape Scan Shape Size Squeeze Transpose Unsqueeze
    """,
    22: """
        Acos Acosh Asin Asinh Atan Atanh AveragePool Bernoulli Conv ConvTranspose Cos Cosh
        DeformConv Det Dropout Elu EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool
        GridSample HardSigmoid HardSwish InstanceNormalization LSTM LpNormalization LpPool MaxPool
        MaxRoiPool MaxUnpool Mish Multinomial NegativeLogLikelihoodLoss RNN RandomNormal
        RandomNormalLike RandomUniform RandomUniformLike RoiAlign Round Selu Sin Sinh Softplus
        Softsign Tan ThresholdedRelu
    """,
    23: """
        Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop Pad
        QuantizeLinear Reshape Scan Shape Size Squeeze Transpose Unsqueeze
    """,
    24: """
        Attention Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop
        Pad QuantizeLinear Reshape Scan Shape Size SplitToSequence Squeeze TopK Transpose Unsqueeze
    """,
    25: """
        Attention Cast CastLike Constant ConstantOfShape DequantizeLinear Flatten Identity If Loop
        Pad QuantizeLinear Reshape Scan Shape Size Squeeze Transpose Unsqueeze
    """,
    27: "Range",
    28: """
        BitShift Cast Celu Compress DepthToSpace DequantizeLinear Einsum Mod OneHot Optional
        OptionalGetElement OptionalHasElement QuantizeLinear ReduceLogSum ReduceLogSumExp
        ReverseSequence SpaceToDepth Unique
    """,
    29: """
        CausalConvWithState GatherND Gemm HammingWindow LinearAttention MeanVarianceNormalization
        ScatterElements ScatterND
    """,
}
_REVISED = {opset: frozenset(names.split()) for opset, names in _REVISED_IN.items()}


def revisions(op_type: str, after: int, up_to: int) -> list[int]:
    """The opsets in that range that brought a new version of one of ONNX's own operators."""
    return [
        opset for opset, names in _REVISED.items() if after < opset <= up_to and op_type in names
    ]
