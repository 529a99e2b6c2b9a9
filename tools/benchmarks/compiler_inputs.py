"""The programs that the compiler is timed on. Each is seeded, and all of each is live."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from math import prod

Shape = tuple[int, ...]


def tensor(shape: Sequence[int], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Function:
    """Writes one function. A value is its name and its type."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        self.arguments: list[str] = []
        self.lines: list[str] = []

    def argument(self, type_: str) -> tuple[str, str]:
        self.arguments.append(f"%arg{len(self.arguments)}: {type_}")
        return f"%arg{len(self.arguments) - 1}", type_

    def line(self, text: str, type_: str) -> tuple[str, str]:
        self.lines.append(f"  %{len(self.lines)} = {text}\n")
        return f"%{len(self.lines) - 1}", type_

    def op(
        self, name: str, operands: Sequence[tuple[str, str]], type_: str, attributes: str = ""
    ) -> tuple[str, str]:
        names, types = (", ".join(part) for part in zip(*operands))
        return self.line(
            f"tosa.{name} {names}{attributes and f' {{{attributes}}}'} : ({types}) -> {type_}",
            type_,
        )

    def const(self, body: str, type_: str) -> tuple[str, str]:
        return self.line(f'"tosa.const"() <{{values = {body} : {type_}}}> : () -> {type_}', type_)

    def floats(self, shape: Shape) -> tuple[str, str]:
        """`shape` has one size above 1."""
        values = ", ".join(f"{self.random.uniform(-2, 2):.4f}" for _ in range(prod(shape)))
        return self.const(f"dense<{'[' * len(shape)}{values}{']' * len(shape)}>", tensor(shape))

    def shape(self, sizes: Sequence[int]) -> tuple[str, str]:
        type_ = f"!tosa.shape<{len(sizes)}>"
        values = f"dense<{list(sizes)}> : {tensor([len(sizes)], 'index')}"
        return self.line(f"tosa.const_shape {{values = {values}}} : () -> {type_}", type_)

    def text(self, results: Sequence[tuple[str, str]], name: str = "main") -> str:
        names, types = (", ".join(part) for part in zip(*results))
        head = f"func.func @{name}({', '.join(self.arguments)}) -> ({types}) {{\n"
        return f"{head}{''.join(self.lines)}  return {names} : {types}\n}}\n"


def varied(ops: int, *, for_xdsl: bool = False, seed: int = 0, name: str = "main") -> str:
    """Chains of mixed ops on ever new shapes and constants. xDSL's dialect has no layout ops."""
    f, results = Function(seed), []
    pick, between = f.random.choice, f.random.randint
    kinds = ["add", "sub", "mul", "clamp", "unary", "concat", "pool"]
    kinds += [] if for_xdsl else ["conv", "reshape", "slice", "pad", "transpose"]
    while len(f.lines) < ops:
        shape: Shape = (1, between(4, 99), between(4, 99), between(2, 6))
        x = f.argument(tensor(shape))
        for _ in range(min(25, ops // 4)):
            kind, (n, h, w, c) = pick(kinds), shape
            if kind in ("add", "sub", "mul"):
                shift = [f.const("dense<0>", "tensor<1xi8>")] if kind == "mul" else []
                x = f.op(kind, [x, f.floats((1, 1, 1, c)), *shift], x[1])
            elif kind == "clamp":
                bounds = (
                    f"max_val = {between(1, 999)}.5 : f32, min_val = -{between(1, 999)}.25 : f32"
                )
                x = f.op("clamp", [x], x[1], bounds)
            elif kind == "unary":
                x = f.op(pick(["sin", "cos", "reciprocal"]), [x], x[1])
            elif kind == "concat":
                shape = (n, 2 * h, w, c)
                x = f.op("concat", [x, x], tensor(shape), "axis = 1 : i32")
            elif kind == "pool" and min(h, w) > 3:
                rows, columns = between(2, 3), between(1, 3)
                shape = (n, h - rows + 1, w - columns + 1, c)
                window = f"kernel = array<i64: {rows}, {columns}>, pad = array<i64: 0, 0, 0, 0>"
                x = f.op("max_pool2d", [x], tensor(shape), f"{window}, stride = array<i64: 1, 1>")
            elif kind == "conv":
                shape, zero = (n, h, w, between(2, 6)), f.const("dense<0.0>", "tensor<1xf32>")
                weights = f.const(f"dense<{f.random.random():.4f}>", tensor((shape[3], 3, 3, c)))
                window = "dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>"
                attributes = f"acc_type = f32, {window}, stride = array<i64: 1, 1>"
                x = f.op(
                    "conv2d",
                    [x, weights, f.floats(shape[3:]), zero, zero],
                    tensor(shape),
                    attributes,
                )
            elif kind == "reshape":
                shape = (n, w, h, c)
                x = f.op("reshape", [x, f.shape(shape)], tensor(shape))
            elif kind == "slice" and h > 3:
                shape = (n, between(2, h - 1), w, c)
                x = f.op("slice", [x, f.shape((0, 1, 0, 0)), f.shape(shape)], tensor(shape))
            elif kind == "pad":
                padding = (0, 0, 0, 0, between(1, 9), between(0, 9), 0, 0)
                shape = (n, h, w + sum(padding), c)
                x = f.op("pad", [x, f.shape(padding), f.floats((1,))], tensor(shape))
            elif kind == "transpose":
                shape = (n, w, h, c)
                x = f.op("transpose", [x], tensor(shape), "perms = array<i32: 0, 2, 1, 3>")
        results.append(x)
    return f.text(results, name)


def varied_functions(count: int) -> str:
    """Each has its own shapes, and 50 ops on average, since its last chain runs past 40."""
    return "".join(varied(40, seed=n, name=f"f{n}") for n in range(count))


def _with_weights(count: int, size: int, body: Callable[[int], str]) -> str:
    f, type_ = Function(), tensor([size])
    x = f.argument(type_)
    for index in range(count):
        x = f.op("add", [x, f.const(body(index), type_)], type_)
    return f.text([x])


def _digits(seed: int, megabytes: int) -> str:
    return random.Random(seed).randbytes(megabytes * 10**6).hex().upper()


def hex_weights() -> str:
    return _with_weights(25, 10**6, lambda n: f'dense<"0x{_digits(n, 4)}">')


def resource_weights() -> str:
    blobs = ",\n".join(f'      w{n}: "0x04000000{_digits(n, 4)}"' for n in range(25))
    resources = f"{{-#\n  dialect_resources: {{\n    builtin: {{\n{blobs}\n    }}\n  }}\n#-}}\n"
    return _with_weights(25, 10**6, lambda n: f"dense_resource<w{n}>") + resources


def decimal_literals() -> str:
    uniform = random.Random(0).uniform
    return _with_weights(
        10, 10**5, lambda _: f"dense<[{', '.join(f'{uniform(-1, 1):.6e}' for _ in range(10**5))}]>"
    )


def splat(side: int) -> str:
    f, type_ = Function(), tensor([side, side])
    total = f.op("add", [f.const("dense<1.5>", type_), f.const("dense<2.0>", type_)], type_)
    return f.text([f.op("transpose", [total], type_, "perms = array<i32: 1, 0>")])


def many_functions(ops: int) -> str:
    return "".join(varied(12, seed=n, name=f"f{n}") for n in range(ops // 16))


def many_calls(ops: int) -> str:
    f, type_, callees = Function(), tensor([4]), []
    x = f.argument(type_)
    for index in range(ops // 6):
        callee = Function()
        callees.append(
            callee.text([callee.op("exp", [callee.argument(type_)], type_)], f"f{index}")
        )
        for _ in range(3):
            x = f.line(f"call @f{f.random.randint(0, index)}({x[0]}) : ({type_}) -> {type_}", type_)
    return "".join(callees) + f.text([x])


def many_regions(ops: int) -> str:
    f, t = Function(), tensor([4])
    condition, x = f.argument("tensor<i1>"), f.argument(t)
    for _ in range(ops // 5):
        branches = " else ".join(
            f"{{\n^bb0(%a: {t}):\n %b = tosa.{name} %a : ({t}) -> {t}\n tosa.yield %b : {t}\n}}"
            for name in ("exp", "sin")
        )
        x = f.line(
            f"tosa.cond_if {condition[0]} (%a = {x[0]}) : tensor<i1> ({t}) -> {t} {branches}", t
        )
    return f.text([x])


def many_uses(ops: int) -> str:
    """One argument and one constant feed every op, and one op takes all their results."""
    f, type_ = Function(), tensor([4])
    x, zero = f.argument(type_), f.const("dense<0.0>", type_)
    parts = [
        f.op("add", [x, zero], type_) if n % 2 else f.op("exp", [x], type_) for n in range(ops)
    ]
    return f.text([f.op("concat", parts, tensor([4 * ops]), "axis = 0 : i32")])
