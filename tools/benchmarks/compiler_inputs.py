"""The programs that the compiler is timed on. Each is seeded, and all of each is live."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from math import prod

Shape = tuple[int, ...]
Value = tuple[str, str]  # its name and its type

_MAX_CHAIN_STEPS = 25
_UNIT_STRIDE = "stride = array<i64: 1, 1>"


def tensor(shape: Sequence[int], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Function:
    """Writes one function."""

    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        self.arguments: list[str] = []
        self.lines: list[str] = []

    def argument(self, type_: str) -> Value:
        self.arguments.append(f"%arg{len(self.arguments)}: {type_}")
        return f"%arg{len(self.arguments) - 1}", type_

    def line(self, text: str, type_: str) -> Value:
        self.lines.append(f"  %{len(self.lines)} = {text}\n")
        return f"%{len(self.lines) - 1}", type_

    def op(self, name: str, operands: Sequence[Value], type_: str, attributes: str = "") -> Value:
        names, types = (", ".join(part) for part in zip(*operands))
        return self.line(
            f"tosa.{name} {names}{attributes and f' {{{attributes}}}'} : ({types}) -> {type_}",
            type_,
        )

    def const(self, body: str, type_: str) -> Value:
        return self.line(f'"tosa.const"() <{{values = {body} : {type_}}}> : () -> {type_}', type_)

    def floats(self, shape: Shape) -> Value:
        """`shape` has one size above 1."""
        values = ", ".join(f"{self.random.uniform(-2, 2):.4f}" for _ in range(prod(shape)))
        return self.const(f"dense<{'[' * len(shape)}{values}{']' * len(shape)}>", tensor(shape))

    def shape(self, sizes: Sequence[int]) -> Value:
        type_ = f"!tosa.shape<{len(sizes)}>"
        values = f"dense<{list(sizes)}> : {tensor([len(sizes)], 'index')}"
        return self.line(f"tosa.const_shape {{values = {values}}} : () -> {type_}", type_)

    def text(self, results: Sequence[Value], name: str = "main") -> str:
        names, types = (", ".join(part) for part in zip(*results))
        head = f"func.func @{name}({', '.join(self.arguments)}) -> ({types}) {{\n"
        return f"{head}{''.join(self.lines)}  return {names} : {types}\n}}\n"


class _Chain:
    """Each public method puts one op on the end, if the shape allows it. The layout is NHWC."""

    def __init__(self, f: Function) -> None:
        self._f, self._between = f, f.random.randint
        self._shape: Shape = (1, self._between(4, 99), self._between(4, 99), self._between(2, 6))
        self.end = f.argument(tensor(self._shape))

    def _put(self, name: str, *others: Value, shape: Shape = (), attributes: str = "") -> None:
        self._shape = shape or self._shape
        self.end = self._f.op(name, [self.end, *others], tensor(self._shape), attributes)

    def _per_channel(self) -> Value:
        return self._f.floats((1, 1, 1, self._shape[-1]))

    def add(self) -> None:
        self._put("add", self._per_channel())

    def sub(self) -> None:
        self._put("sub", self._per_channel())

    def mul(self) -> None:
        shift = self._f.const("dense<0>", "tensor<1xi8>")
        self._put("mul", self._per_channel(), shift)

    def clamp(self) -> None:
        high, low = self._between(1, 999), self._between(1, 999)
        self._put("clamp", attributes=f"max_val = {high}.5 : f32, min_val = -{low}.25 : f32")

    def unary(self) -> None:
        self._put(self._f.random.choice(["sin", "cos", "reciprocal"]))

    def concat(self) -> None:
        n, h, w, c = self._shape
        self._put("concat", self.end, shape=(n, 2 * h, w, c), attributes="axis = 1 : i32")

    def pool(self) -> None:
        n, h, w, c = self._shape
        if min(h, w) > 3:
            rows, columns = self._between(2, 3), self._between(1, 3)
            window = f"kernel = array<i64: {rows}, {columns}>, pad = array<i64: 0, 0, 0, 0>"
            shape = (n, h - rows + 1, w - columns + 1, c)
            self._put("max_pool2d", shape=shape, attributes=f"{window}, {_UNIT_STRIDE}")

    def conv(self) -> None:
        f, (n, h, w, c), outputs = self._f, self._shape, self._between(2, 6)
        zero = f.const("dense<0.0>", "tensor<1xf32>")
        weights = f.const(f"dense<{f.random.random():.4f}>", tensor((outputs, 3, 3, c)))
        operands = weights, f.floats((outputs,)), zero, zero
        window = f"dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, {_UNIT_STRIDE}"
        self._put(
            "conv2d", *operands, shape=(n, h, w, outputs), attributes=f"acc_type = f32, {window}"
        )

    def reshape(self) -> None:
        n, h, w, c = self._shape
        self._put("reshape", self._f.shape((n, w, h, c)), shape=(n, w, h, c))

    def slice(self) -> None:
        n, h, w, c = self._shape
        if h > 3:
            size = (n, self._between(2, h - 1), w, c)
            self._put("slice", self._f.shape((0, 1, 0, 0)), self._f.shape(size), shape=size)

    def pad(self) -> None:
        (n, h, w, c), left, right = self._shape, self._between(1, 9), self._between(0, 9)
        padding = self._f.shape((0, 0, 0, 0, left, right, 0, 0))
        self._put("pad", padding, self._f.floats((1,)), shape=(n, h, left + w + right, c))

    def transpose(self) -> None:
        n, h, w, c = self._shape
        self._put("transpose", shape=(n, w, h, c), attributes="perms = array<i32: 0, 2, 1, 3>")


def varied(ops: int, *, for_xdsl: bool = False, seed: int = 0, name: str = "main") -> str:
    """Chains of mixed ops on ever new shapes and constants. xDSL's dialect has no layout ops."""
    f, results = Function(seed), []
    steps = [_Chain.add, _Chain.sub, _Chain.mul, _Chain.clamp, _Chain.unary]
    steps += [_Chain.concat, _Chain.pool]
    if not for_xdsl:
        steps += [_Chain.conv, _Chain.reshape, _Chain.slice, _Chain.pad, _Chain.transpose]
    while len(f.lines) < ops:
        chain = _Chain(f)
        for _ in range(min(_MAX_CHAIN_STEPS, ops // 4)):
            f.random.choice(steps)(chain)
        results.append(chain.end)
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
