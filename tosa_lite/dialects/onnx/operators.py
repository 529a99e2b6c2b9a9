"""The names of ONNX's own operators. One that is not here is carried too, as an impure op."""

_PURE = """
    Abs Acos Acosh Add AffineGrid And ArgMax ArgMin Asin Asinh Atan Atanh Attention AveragePool
    BatchNormalization BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow
    Cast CastLike CausalConvWithState Ceil Celu CenterCropPad Clip Col2Im Compress Concat
    ConcatFromSequence Constant ConstantOfShape Conv ConvInteger ConvTranspose Cos Cosh CumProd
    CumSum DFT DeformConv DepthToSpace DequantizeLinear DequantizePacked Det Div
    DynamicQuantizeLinear Einsum Elu Equal Erf Exp Expand Expm1 EyeLike Flatten Floor GRU Gather
    GatherElements GatherND GeGLU Gelu Gemm GlobalAveragePool GlobalLpPool GlobalMaxPool Greater
    GreaterOrEqual GridSample GroupNormalization GroupedMatMul HammingWindow HannWindow
    HardSigmoid HardSwish Hardmax Identity ImageDecoder InstanceNormalization IsInf IsNaN LRN LSTM
    LayerNormalization LeakyRelu Less LessOrEqual LinearAttention Log Log1p LogCumSumExp
    LogSoftmax LpNormalization LpPool MatMul MatMulInteger Max MaxPool MaxRoiPool MaxUnpool Mean
    MeanVarianceNormalization MelWeightMatrix Min Mish Mod Mul Neg NegativeLogLikelihoodLoss
    NonMaxSuppression NonZero Not OneHot Optional OptionalGetElement OptionalHasElement Or PRelu
    Pack Pad Pow QLinearConv QLinearMatMul QuantizeLinear RMSNormalization RNN Range Reciprocal
    ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare RegexFullMatch Relu Reshape Resize ReverseSequence RoiAlign
    RotaryEmbedding Round STFT Scatter ScatterElements ScatterND Selu SequenceAt SequenceConstruct
    SequenceEmpty SequenceErase SequenceInsert SequenceLength Shape Shrink Sigmoid Sign Sin Sinh
    Size Slice Softmax SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split
    SplitToSequence Sqrt Squeeze StringConcat StringNormalizer StringSplit Sub Sum SwiGLU Swish
    Tan Tanh TensorScatter TfIdfVectorizer ThresholdedRelu Tile TopK Transpose Trilu Unique Unpack
    Unsqueeze Upsample Where Xor
"""
_RANDOM = """
    Bernoulli Dropout Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike
"""
# onnx-mlir gives an operator's older versions names of their own.
_VERSIONED = """
    ClipV6 ClipV11 ClipV12 DFTV17 GridSampleV16 PadV2 PadV11 PadV13 PadV18 ReduceL1V13 ReduceL2V13
    ReduceLogSumV13 ReduceLogSumExpV13 ReduceMaxV13 ReduceMaxV18 ReduceMeanV13 ReduceMinV13
    ReduceMinV18 ReduceProdV13 ReduceSumV11 ReduceSumSquareV13 ResizeV10 ResizeV11 ResizeV13
    ResizeV18 SoftmaxV11 SplitV11 SplitV13 SqueezeV11 UnsqueezeV11 UpsampleV7
"""

PURE = frozenset(_PURE.split())
RANDOM = frozenset(_RANDOM.split())
DIVIDING = frozenset(("Div", "Mod"))
IMPURE = RANDOM | {"If", "Loop", "Scan", "SequenceMap"}  # as their subgraphs may be
VERSIONED = frozenset(_VERSIONED.split())
RENAMED = {"BatchNormalizationInferenceMode": "BatchNormalization"}  # onnx-mlir's name: ONNX's
RUNTIME_DOMAIN = "com.microsoft"  # of ONNX Runtime's own operators
# Its quantizer writes these for 16-bit types, which ONNX's own lack before opset 21.
SAME_AS_ONNX = {(RUNTIME_DOMAIN, "QuantizeLinear"): 21, (RUNTIME_DOMAIN, "DequantizeLinear"): 21}


# Operands that say how large a result is, or how long it takes. Generated inputs keep them small.
SIZE_OPERANDS = {
    "ConstantOfShape": (0,),
    "Expand": (1,),
    "Loop": (0,),
    "OneHot": (1,),
    "Pad": (1,),
    "Range": (0, 1, 2),
    "Resize": (1, 2, 3),
    "Tile": (1,),
    "TopK": (1,),
    "Upsample": (1,),
}
