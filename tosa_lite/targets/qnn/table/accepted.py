"""The types that each `qnn` op takes, and for each type the highest rank."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import qnn
from tosa_lite.targets.qnn.table.row import DataType as T

Ranks = dict[T, int]

ACCEPTED: dict[type[qnn.QnnOp], Ranks] = {}


def ranks(to_rank_4: Sequence[T] = (), to_rank_5: Sequence[T] = ()) -> Ranks:
    return dict.fromkeys(to_rank_4, 4) | dict.fromkeys(to_rank_5, 5)


def _accept(
    *ops: type[qnn.QnnOp], to_rank_4: Sequence[T] = (), to_rank_5: Sequence[T] = ()
) -> None:
    ACCEPTED.update(dict.fromkeys(ops, ranks(to_rank_4, to_rank_5)))


_accept(qnn.And, qnn.Not, qnn.Or, qnn.Xor, to_rank_4=[T.BOOL])
_accept(
    qnn.Argmin,
    qnn.DepthToSpace,
    qnn.DepthWiseConv2d,
    qnn.Ceil,
    qnn.Cos,
    qnn.Floor,
    qnn.Log,
    qnn.Round,
    qnn.Sin,
    qnn.HardSwish,
    qnn.PoolAvg2d,
    qnn.ResizeNearestNeighbor,
    qnn.SpaceToDepth,
    to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16],
)
_accept(
    qnn.Conv2d,
    qnn.Rsqrt,
    qnn.SquareRoot,
    qnn.FullyConnected,
    qnn.PoolMax2d,
    qnn.ResizeBilinear,
    qnn.Tanh,
    qnn.TransposeConv2d,
    to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16],
)
_accept(qnn.GatherNd, qnn.TopK, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16, T.I32])
_accept(qnn.Gather, qnn.ScatterNd, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16, T.I32, T.BOOL])
_accept(qnn.Argmax, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I32])
_accept(qnn.Batchnorm, qnn.Neg, qnn.LayerNorm, qnn.LogSoftmax, to_rank_4=[T.FLOAT, T.U8, T.U16])
_accept(qnn.RmsNorm, to_rank_4=[T.FLOAT, T.U8, T.U16, T.I16])
_accept(qnn.ScatterElements, to_rank_4=[T.FLOAT, T.U8, T.U16, T.I32])
_accept(qnn.GatherElements, to_rank_4=[T.FLOAT, T.U8, T.U16, T.I32, T.BOOL])
_accept(qnn.Maximum, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16, T.I32])
_accept(qnn.Minimum, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I32])
_accept(qnn.Neuron, to_rank_4=[T.FLOAT, T.U8, T.U16])
_accept(qnn.GroupNorm, to_rank_5=[T.FLOAT])
_accept(qnn.MatMul, to_rank_4=[T.U8, T.I8, T.U16], to_rank_5=[T.FLOAT])
_accept(qnn.Gelu, to_rank_4=[T.U8, T.I8, T.U16, T.I16], to_rank_5=[T.FLOAT])
_accept(qnn.Transpose, to_rank_4=[T.U8, T.I8, T.U16, T.I16, T.I32], to_rank_5=[T.FLOAT, T.BOOL])
_accept(
    qnn.ExpandDims,
    qnn.Reshape,
    qnn.Squeeze,
    to_rank_4=[T.I8, T.I16],
    to_rank_5=[T.FLOAT, T.U8, T.U16, T.I32, T.BOOL],
)
_accept(qnn.Sigmoid, to_rank_4=[T.U16, T.I16], to_rank_5=[T.FLOAT, T.U8, T.I8])
_accept(qnn.Exp, qnn.Power, qnn.Pad, qnn.ReluMinMax, to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16])
_accept(qnn.Prelu, to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16])
_accept(qnn.ReduceMean, qnn.Relu, to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16, T.I16])
_accept(qnn.ReduceMax, to_rank_4=[T.I32], to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16, T.I16])
_accept(
    qnn.Add,
    qnn.Divide,
    qnn.Equal,
    qnn.Greater,
    qnn.GreaterEqual,
    qnn.Less,
    qnn.LessEqual,
    qnn.Multiply,
    qnn.Select,
    qnn.Subtract,
    qnn.ReduceSum,
    to_rank_4=[T.FLOAT, T.U8, T.I8, T.U16, T.I16, T.I32],
)
_accept(
    qnn.Concat,
    qnn.Pack,
    qnn.Split,
    qnn.StridedSlice,
    to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16, T.I16, T.I32, T.BOOL],
)
_accept(qnn.Tile, to_rank_4=[T.I32, T.BOOL], to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16])
_accept(qnn.Abs, qnn.ReduceMin, to_rank_5=[T.FLOAT, T.U8, T.I8, T.U16, T.I32])
_accept(qnn.Softmax, to_rank_5=[T.FLOAT, T.U8, T.U16, T.I16])
_accept(qnn.Convert, qnn.Dequantize, qnn.Quantize, to_rank_5=[T.U8, T.I8, T.U16, T.I16])
