"""Random valid TOSA programs, dense in the patterns that the canonicalizer rewrites."""

from math import inf, prod

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.numerics.elements import F16, F32, I8, I16, I32
from tosa_lite.numerics.windows import Slide
from tosa_lite.rewriting import Builder


class _Writer:
    def __init__(self, random, element):
        self.random, self.b = random, Builder()
        self.block = Block(arg_types=[type_from(Tensor(self.shape(), element))] * 2)
        self.values = list(self.block.args)

    def shape(self):
        return tuple(self.random.randint(1, 4) for _ in range(4))

    def nan_mode(self):
        return self.random.choice(["PROPAGATE", "PROPAGATE", "IGNORE"])

    def number(self, element):
        ends = [-inf, inf, -0.0] if element.is_float else [element.lowest, element.highest]
        return self.random.choice([0, 0, 1, 1, -1, 2, 6, *ends])

    def partner(self, x):
        """Another value of x's type, or a constant that broadcasts against it."""
        tensor, choose = type_of(x), self.random.choice
        if self.random.random() < 0.5:
            return choose([value for value in self.values if type_of(value) == tensor])
        shape = tuple(choose([1, size]) for size in tensor.shape)
        if self.random.random() < 0.6:
            return self.b.splat(self.number(tensor.element), tensor.element, shape)
        return self.b.const(np.arange(prod(shape)).reshape(shape) % 5 - 2, tensor.element)

    def transpose(self, x):
        usual = [(0, 3, 1, 2), (0, 2, 3, 1)]
        perms = self.random.choice([*usual, *usual, tuple(self.random.sample(range(4), 4))])
        return self.b.op(tosa.Transpose, x, perms=perms)

    def reshape(self, x):
        return self.b.op(tosa.Reshape, x, self.b.shape(self.random.sample(type_of(x).shape, 4)))

    def slice(self, x):
        start = [
            self.random.randrange(size) * self.random.randint(0, 1) for size in type_of(x).shape
        ]
        size = [
            self.random.choice([n - at, self.random.randint(1, n - at)])
            for n, at in zip(type_of(x).shape, start)
        ]
        return self.b.op(tosa.Slice, x, self.b.shape(start), self.b.shape(size))

    def pad(self, x):
        padding = [
            0,
            0,
            *(self.random.randint(0, 1) for _ in range(4)),
            0,
            self.random.randint(0, 4) // 4,
        ]
        element = type_of(x).element
        return self.b.pad(x, padding, self.random.choice([0, element.lowest, 3]))

    def concat(self, x):
        same = [value for value in self.values if type_of(value) == type_of(x)]
        parts = [x, *self.random.choices(same, k=self.random.randint(0, 2))]
        return self.b.op(tosa.Concat, *parts, axis=self.random.randrange(4))

    def tile(self, x):
        return self.b.tile(x, [self.random.choice([1, 1, 2]) for _ in range(4)])

    def reverse(self, x):
        return self.b.op(tosa.Reverse, x, axis=self.random.randrange(4))

    def reduce(self, x):
        kind = self.random.choice([tosa.ReduceMax, tosa.ReduceMin])
        return self.b.op(kind, x, axis=self.random.randrange(4), nan_mode=self.nan_mode())

    def negate(self, x):
        return x if type_of(x).element is I32 else self.b.negate(x)  # it may not overflow

    def cast(self, x):
        element = type_of(x).element
        other = self.random.choice([F16, F32] if element.is_float else [I8, I16, I32])
        return self.b.cast(self.b.cast(x, other), element)

    def clamp(self, x):
        element = type_of(x).element
        low, high = sorted(self.number(element) for _ in range(2))
        return self.b.clamp(x, low, high, self.nan_mode())

    def pool(self, x):
        window = [Slide(min(size, self.random.randint(1, 2))) for size in type_of(x).shape[1:3]]
        return self.b.max_pool2d(x, window, self.nan_mode())

    def extreme(self, x):
        kind = self.random.choice([tosa.Maximum, tosa.Minimum])
        return self.b.binary(
            kind, *self.random.sample([x, self.partner(x)], 2), nan_mode=self.nan_mode()
        )

    def arithmetic(self, x):
        kind = self.random.choice([tosa.Add, tosa.Sub, tosa.Mul])
        return self.b.binary(kind, *self.random.sample([x, self.partner(x)], 2))

    def select(self, x):
        condition = self.b.binary(
            self.random.choice([tosa.Greater, tosa.Equal]), x, self.partner(x)
        )
        if self.random.random() < 0.5:
            condition = self.b.op(tosa.LogicalNot, condition)
        return self.b.select(condition, x, self.partner(x))


def random_program(random):
    element = random.choice([F32, F32, F16, I8, I32])
    w = _Writer(random, element)
    steps = [w.reshape, w.slice, w.pad, w.concat, w.tile, w.reverse, w.reduce, w.negate, w.cast]
    steps += [w.transpose] * 4
    steps += [w.clamp, w.clamp, w.pool] if element is not I32 else []
    steps += [w.extreme, w.extreme, w.select] if element is not I8 else []
    steps += [w.arithmetic] * 2 if element.is_float else []
    for _ in range(random.randint(2, 14)):
        x = w.values[-1] if random.random() < 0.8 else random.choice(w.values)
        y = random.choice(steps)(x)
        if type_of(y).size <= 512:
            w.values.append(y)
    results = [w.values[-1], *random.sample(w.values, random.randint(0, 1))]
    w.block.add_ops([*w.b.ops, ReturnOp(*results)])
    signature = w.block.arg_types, [value.type for value in results]
    return ModuleOp([FuncOp("main", signature, Region(w.block))])
