"""Generators of ONNX nodes with random attributes, shapes and types, a function for each family."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import helper

from tosa_lite.numerics import Array

Rng = np.random.Generator
FLOATS = "float32", "float16"
INTEGERS = "int8", "uint8", "int16", "uint16", "int32", "int64"
SPECIAL = np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0


class Fixed(NamedTuple):
    """An input that is an initializer."""

    values: Array


class Node(NamedTuple):
    op_type: str
    inputs: Sequence[Array | Fixed | None]
    attributes: dict[str, Any] = {}  # noqa: RUF012
    opset: int = 21
    outputs: int = 1
    tolerance: float = 0.0  # of each value, and as much again absolutely
    domain: str = ""


def pick(rng: Rng, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def sizes(rng: Rng, count: int, low: int = 1, high: int = 5) -> list[int]:
    return rng.integers(low, high + 1, count).tolist()


def values(rng: Rng, shape: Sequence[int], dtype: str = "float32", special: float = 0) -> Array:
    """Narrow integers take their whole range, and int64 so little that products fit i32."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype not in FLOATS:
        info = np.iinfo("int8" if dtype == "int64" else dtype)
        return np.asarray(rng.integers(info.min, info.max + 1, shape), dtype)
    usual = rng.standard_normal(shape) * 2
    return np.where(rng.random(shape) < special, rng.choice(SPECIAL, shape), usual).astype(dtype)


def int64(numbers: Any) -> Fixed:
    return Fixed(np.array(numbers, np.int64))


def either(rng: Rng, array: Array) -> Array | Fixed:
    return pick(rng, array, Fixed(array))


def _data(rng: Rng, low: int = 1, high: int = 4) -> Array:
    dtype = pick(rng, "float32", "float32", "float16", "int8", "uint8", "int32", "int64", "bool")
    return values(rng, sizes(rng, rng.integers(low, high + 1), 1, 7), dtype, 0.2)


def _axes(rng: Rng, rank: int, least: int = 1) -> list[int]:
    chosen = rng.permutation(rank)[: rng.integers(least, rank + 1)]
    return (chosen - rank * rng.integers(2, size=len(chosen))).tolist()


def _tolerance(dtype: Any) -> float:
    return 1e-2 if dtype == "float16" else 2e-5


def _filter(rng: Rng) -> tuple[Array, int, int, list[int], dict[str, Any]]:
    count, group, inputs, outputs = pick(rng, 1, 2, 2, 3), *sizes(rng, 3, 1, 3)
    x = values(rng, (pick(rng, 1, 2), group * inputs, *sizes(rng, count, 1, 8)))
    attributes = {"group": group, "strides": sizes(rng, count, 1, 4)}
    attributes["auto_pad"] = pick(rng, "NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    if attributes["auto_pad"] == "NOTSET":
        attributes["pads"] = sizes(rng, 2 * count, 0, pick(rng, 1, 3))
    else:  # under SAME, runtimes differ on a stride that far exceeds the kernel
        attributes["strides"] = sizes(rng, count, 1, 3)
    if rng.random() < 0.4:
        attributes["dilations"] = sizes(rng, count, 1, 3)
    return x, inputs, outputs, sizes(rng, count, 1, 3), attributes


def conv(rng: Rng) -> Node:
    x, inputs, outputs, kernel, attributes = _filter(rng)
    dtype, tolerance = pick(rng, ("float32", 1e-4), ("float32", 1e-4), ("float16", 2e-2))
    weight = values(rng, (outputs * attributes["group"], inputs, *kernel), dtype)
    bias = pick(rng, None, either(rng, values(rng, weight.shape[:1], dtype)))
    return Node(
        "Conv", [x.astype(dtype), either(rng, weight), bias], attributes, tolerance=tolerance
    )


def conv_transpose(rng: Rng) -> Node:
    x, _, outputs, kernel, attributes = _filter(rng)
    weight = values(rng, (x.shape[1], outputs, *kernel))
    bias = pick(rng, None, either(rng, values(rng, [outputs * attributes["group"]])))
    strides = attributes["strides"]
    if rng.random() < 0.4:
        attributes["output_padding"] = [int(rng.integers(stride)) for stride in strides]
    if rng.random() < 0.3:
        attributes["output_shape"] = (np.multiply(x.shape[2:], strides) - rng.integers(2)).tolist()
    return Node("ConvTranspose", [x, either(rng, weight), bias], attributes, tolerance=1e-4)


def matmul(rng: Rng) -> Node:
    dtype, (rows, inner, columns) = pick(rng, "float32", "float16", "int64"), sizes(rng, 3)
    if rng.random() < 0.3 and dtype != "int64":
        flips = sizes(rng, 2, 0, 1)
        x, y = values(rng, (rows, inner), dtype), values(rng, (inner, columns), dtype)
        c = values(rng, pick(rng, (), (columns,), (rows, 1), (rows, columns)), dtype)
        attributes = {"transA": flips[0], "transB": flips[1], "alpha": pick(rng, 1.0, -0.5)}
        attributes["beta"] = pick(rng, 0.0, 1.0, 2.0)
        inputs = [x.T if flips[0] else x, either(rng, y.T if flips[1] else y), pick(rng, None, c)]
        return Node("Gemm", inputs, attributes, tolerance=_tolerance(dtype))
    batch = sizes(rng, 3, 2, 3)
    left, right = ([pick(rng, 1, n) for n in batch[rng.integers(4) :]] for _ in range(2))
    x = values(rng, pick(rng, [*left, rows, inner], [*left, rows, inner], [inner]), dtype)
    y = values(rng, pick(rng, [*right, inner, columns], [*right, inner, columns], [inner]), dtype)
    return Node("MatMul", [x, either(rng, y)], tolerance=_tolerance(dtype))


def resize(rng: Rng) -> Node:
    mode = pick(rng, "nearest", "nearest", "linear", "linear", "cubic")
    dtype = pick(rng, "float32", "uint8", "int32") if mode == "nearest" else "float32"
    count = pick(rng, 2, 2, 2, 2, 1, 3)
    x = values(rng, (1, 2, *sizes(rng, count, 1, 12)), dtype, 0.2 if mode == "nearest" else 0)
    scales = Fixed(np.float32([1, 1, *rng.choice([0.3, 0.5, 0.6, 1, 2, 7 / 3, 2.6, 3, 4], count)]))
    tolerance = 0 if mode == "nearest" else 5e-5
    if mode != "cubic" and rng.random() < 0.15:
        op_type, opset = pick(rng, ("Upsample", 9), ("Resize", 10))
        return Node(op_type, [x, scales], {"mode": mode}, opset, tolerance=tolerance)
    coordinates = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"]
    transform = pick(rng, *coordinates, "asymmetric", "tf_crop_and_resize")
    attributes = {"mode": mode, "coordinate_transformation_mode": transform}
    if mode == "nearest":
        roundings = "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"
        attributes["nearest_mode"] = pick(rng, *roundings)
    else:
        attributes["antialias"] = int(transform == "half_pixel" and rng.random() < 0.5)
    if mode == "cubic":
        attributes |= {"cubic_coeff_a": pick(rng, -0.5, -0.75), "exclude_outside": pick(rng, 0, 1)}
    roi = None
    if transform == "tf_crop_and_resize":
        starts, ends = rng.uniform(-0.2, 0.4, count), rng.uniform(0.6, 1.2, count)
        roi = Fixed(np.float32([0, 0, *starts, 1, 1, *ends]))
        attributes["extrapolation_value"] = 7.0
    # A cropped axis changes its size, as ONNX Runtime does not crop one that keeps it.
    new = np.add(x.shape[2:], sizes(rng, count, 1, 6)) if roi else sizes(rng, count, 1, 20)
    takes_scales = not roi and transform != "align_corners" and rng.random() < 0.6
    given = [scales] if takes_scales else [None, int64([1, 2, *new])]
    return Node("Resize", [x, roi, *given], attributes, tolerance=tolerance)


def pad(rng: Rng) -> Node:
    x, mode = _data(rng), pick(rng, "constant", "reflect", "edge", "wrap")
    axes = _axes(rng, x.ndim)
    inputs = [x, int64(sizes(rng, 2 * len(axes), pick(rng, 0, -1), 3)), None, int64(axes)]
    if mode == "constant":
        inputs[2] = pick(rng, None, either(rng, values(rng, (), x.dtype.name, 0.5)))
    return Node("Pad", inputs, {"mode": mode})


def slices(rng: Rng) -> Node:
    x = _data(rng)
    axes = _axes(rng, x.ndim)
    steps = [pick(rng, 1, 1, 2, 3, 5, -1, -2, -3) for _ in axes]
    starts = [pick(rng, 0, 0, 1, 2, -100, -4) * np.sign(step) - (step < 0) for step in steps]
    ends = [pick(rng, 2**62, 2**62, 6, 4, -1) * np.sign(step) - (step < 0) for step in steps]
    return Node("Slice", [either(rng, x), *map(int64, (starts, ends, axes, steps))])


def gather(rng: Rng) -> Node:
    x, op_type = _data(rng), pick(rng, "Gather", "GatherElements", "GatherND")
    axis = int(rng.integers(x.ndim))
    if op_type == "GatherND":
        limits = np.array(x.shape[axis : rng.integers(axis, x.ndim) + 1])
        shape = (*x.shape[:axis], *sizes(rng, rng.integers(3)), len(limits))
        indices = either(rng, rng.integers(-limits, limits, shape))
        return Node(op_type, [x, indices], {"batch_dims": axis})
    shape = sizes(rng, rng.integers(3))
    if op_type == "GatherElements":
        shape = [rng.integers(1, 6 if n == axis else size + 1) for n, size in enumerate(x.shape)]
    dtype = pick(rng, np.int32, np.int64)
    indices = either(rng, np.asarray(rng.integers(-x.shape[axis], x.shape[axis], shape), dtype))
    return Node(op_type, [x, indices], {"axis": pick(rng, axis, axis - x.ndim)})


def reduction(rng: Rng) -> Node:
    kinds = "Sum", "Mean", "Max", "Min", "Prod", "L1", "L2", "LogSumExp", "SumSquare"
    op_type = pick(rng, "ArgMax", "ArgMin", *(f"Reduce{kind}" for kind in kinds))
    is_selection = op_type.endswith(("Max", "Min"))
    dtypes = ["int8", "uint8", "int32", "int64"] if is_selection else ["int64"]
    dtypes = [] if op_type.endswith(("L2", "Exp", "Prod")) else dtypes
    x = values(rng, sizes(rng, rng.integers(1, 5), 1, 4), pick(rng, "float32", *dtypes))
    attributes = {"keepdims": pick(rng, 0, 1)}
    if op_type.startswith("Arg"):
        attributes |= {"axis": _axes(rng, x.ndim)[0], "select_last_index": pick(rng, 0, 1)}
        return Node(op_type, [either(rng, x // 2 if x.itemsize > 1 else x // 64)], attributes)
    axes, tolerance = _axes(rng, x.ndim, 0), 0 if is_selection else 5e-5
    if rng.random() < 0.3:
        attributes |= {"axes": axes} if axes else {}
        return Node(op_type, [x], attributes, 12, tolerance=tolerance)
    attributes["noop_with_empty_axes"] = pick(rng, 0, 1)
    return Node(op_type, [either(rng, x), int64(axes)], attributes, tolerance=tolerance)


def quantization(rng: Rng) -> Node:
    """The inputs lie on the ties, and up to two ulps to either side."""
    dtype, shape = pick(rng, "int8", "uint8", "int16", "uint16"), (3, 4, 50)
    attributes, own, spread = pick(
        rng,
        ({}, (), lambda z: z),
        ({"axis": 1}, (4,), lambda z: z[:, None]),
        ({"axis": -1, "block_size": 16}, (3, 4, 4), lambda z: z.repeat(16, -1)[..., :50]),
    )
    usual, almost_one = 10 ** rng.uniform(-4, 2, own), 1 + rng.integers(-4, 5, own) * 2.0**-24
    scale = np.asarray(pick(rng, usual, usual, np.full(own, 0.25), almost_one), np.float32)
    stored, zero_point = values(rng, shape, dtype), values(rng, own, dtype)
    parameters = [either(rng, scale), either(rng, zero_point)]
    if rng.random() < 0.25:
        return Node("DequantizeLinear", [either(rng, stored), *parameters], attributes)
    x = ((stored + 0.5 - spread(zero_point)) * spread(scale)).astype(np.float32)
    x = (x.view(np.int32) + rng.integers(-2, 3, shape, np.int32)).view(np.float32)
    x[0, 0, :2] = np.float32([1e5, -1e5]) * spread(scale).max()
    return Node("QuantizeLinear", [x, *parameters], attributes)


def quantized_product(rng: Rng) -> Node:
    dtype = pick(rng, "int8", "uint8")
    zeros = [Fixed(values(rng, (), dtype)) for _ in range(3)]
    op_type, attributes = "MatMul", {}
    x, weight = values(rng, (2, 3, 5), dtype), values(rng, (5, 4), dtype)
    if rng.random() < 0.7:
        image, inputs, outputs, kernel, attributes = _filter(rng)
        op_type, x = "Conv", values(rng, image.shape, dtype)
        weight = values(rng, (outputs * attributes["group"], inputs, *kernel), dtype)
    if rng.random() < 0.4:
        return Node(f"{op_type}Integer", [x, Fixed(weight), *zeros[:2]], attributes)
    own = pick(rng, (), weight.shape[:1] if op_type == "Conv" else (4,))
    scales = [Fixed(np.asarray(rng.uniform(0.005, 0.02, s), np.float32)) for s in ((), own, ())]
    if own:
        zeros[1] = Fixed(np.full(own, zeros[1].values))
    inputs = [x, scales[0], zeros[0], Fixed(weight), scales[1], zeros[1], scales[2], zeros[2]]
    return Node(f"QLinear{op_type}", inputs, attributes)


def cast(rng: Rng) -> Node:
    """ONNX leaves open what a float gives outside an integer's range, so those stay inside it."""
    source, target = (pick(rng, *FLOATS, *INTEGERS, "bool") for _ in range(2))
    x = values(rng, [40], source, 0 if target in INTEGERS else 0.3)
    if source in FLOATS and target.startswith("u"):
        x = np.abs(x)
    to = helper.np_dtype_to_tensor_dtype(np.dtype(target))
    return Node("Cast", [either(rng, x)], {"to": to})


def arithmetic(rng: Rng) -> Node:
    exact = "Add", "Sub", "Mul", "Max", "Min", "Equal", "Less", "GreaterOrEqual"
    op_type = pick(rng, *exact, "Div", "Mod", "Pow")
    dtype = "float32" if op_type == "Pow" else pick(rng, *FLOATS * (op_type != "Mod"), *INTEGERS)
    x = values(rng, (4, 1, 9), dtype, 0.5)
    y = values(rng, pick(rng, (), (5, 1), (4, 5, 9)), dtype, 0.6)
    if op_type in ("Div", "Mod") and dtype in INTEGERS:
        y = np.where(y == 0, 3, y).astype(dtype)
    attributes = {"fmod": pick(rng, 0, 1)} if op_type == "Mod" else {}
    tolerance = 0 if op_type in exact else _tolerance(dtype)
    return Node(op_type, [either(rng, x), either(rng, y)], attributes, tolerance=tolerance)


def unary(rng: Rng) -> Node:
    exact = "Abs", "Neg", "Sign", "Round", "Floor", "Ceil", "Relu", "IsNaN", "IsInf"
    rounded = "Sqrt Reciprocal Exp Log Erf Tanh Sigmoid Gelu Softplus Softsign Mish Elu Selu"
    op_type = pick(rng, *exact, *rounded.split(), "LeakyRelu", "HardSigmoid", "HardSwish")
    dtype = pick(rng, *FLOATS, *(INTEGERS if op_type in exact[:3] else ()))
    if (op_type, dtype) == ("Sign", "float16"):  # there alone, ONNX Runtime's sign of NaN is 0
        dtype = "float32"
    attributes = {"alpha": pick(rng, 0.1, 0.0, 3.0, -1.0)} if op_type == "LeakyRelu" else {}
    x, tolerance = values(rng, [60], dtype, 0.5), 0 if op_type in exact else _tolerance(dtype)
    return Node(op_type, [either(rng, x)], attributes, tolerance=tolerance)


def normalization(rng: Rng) -> Node:
    dtype = pick(rng, *FLOATS)
    x, axis = values(rng, sizes(rng, 4, 2, 5), dtype), int(rng.integers(-4, 4))
    scale, bias, mean = (either(rng, values(rng, x.shape[1:2], dtype)) for _ in range(3))
    variance = Fixed(np.abs(values(rng, x.shape[1:2], dtype)))
    local = {"size": pick(rng, 1, 3, 7), "alpha": 0.5, "beta": pick(rng, 0.75, 2.0), "bias": 2.0}
    node = pick(
        rng,
        Node(pick(rng, "Softmax", "LogSoftmax", "Hardmax"), [x], {"axis": axis}, pick(rng, 11, 13)),
        Node("BatchNormalization", [x, scale, bias, mean, variance], {}, pick(rng, 7, 9, 15)),
        Node("InstanceNormalization", [x, scale, bias]),
        Node("LayerNormalization", [x, values(rng, x.shape[axis:], dtype)], {"axis": axis}, 17, 3),
        Node("LpNormalization", [x], {"axis": axis, "p": pick(rng, 1, 2)}),
        Node("LRN", [x], local),
    )
    return node._replace(tolerance=max(_tolerance(dtype), 2e-4))


GENERATORS = (
    *(arithmetic, cast, conv, conv_transpose, gather, matmul, normalization, pad),
    *(quantization, quantized_product, reduction, resize, slices, unary),
)
