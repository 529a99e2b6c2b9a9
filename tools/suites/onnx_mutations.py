"""Damaged ONNX models: each must be refused clearly, or else be written back as it was read.

tools/conformance onnx_mutations [COUNT [FIRST_SEED]]
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

import onnx

import tosa_lite
from tools.suites import onnx_samples
from tosa_lite.formats.onnx import read, write
from tosa_lite.ir.verifier import verify

_HUGE = (1 << 31) - 1, 1 << 40, -(1 << 63), (1 << 63) - 1
_NUMBERS = (0, 1, -1, 2, 3, 5, 7, 8, 16, 100, -100, *_HUGE)
_FLOATS = (0.0, -1.0, 1e30, float("nan"), float("inf"))


def seeds() -> list[bytes]:
    return [make().SerializeToString() for make in onnx_samples.ALL]


def _fields(message: Any) -> Iterator[tuple[Any, Any]]:
    for field, value in message.ListFields():
        yield message, field
        if field.message_type is not None:
            for inner in value if hasattr(value, "extend") else (value,):
                yield from _fields(inner)


def _change_field(model: onnx.ModelProto, random: Random) -> None:
    fields = list(_fields(model))
    message, field = random.choice(fields)
    value = getattr(message, field.name)
    is_list = hasattr(value, "extend")
    if random.random() < 0.1 or (field.message_type and not is_list):
        message.ClearField(field.name)
    elif is_list and (field.message_type or random.random() < 0.3):
        if random.random() < 0.5:
            del value[random.randrange(len(value))]
        else:
            value.append(random.choice(value))
    else:
        kind = type(value[0] if is_list else value)
        others = (getattr(owner, other.name) for owner, other in fields)
        flat = [x for other in others for x in (other if hasattr(other, "extend") else [other])]
        choices = {int: _NUMBERS, float: _FLOATS}.get(kind) or [x for x in flat if type(x) is kind]
        try:
            if is_list:
                value[random.randrange(len(value))] = random.choice(choices)
            else:
                setattr(message, field.name, random.choice(choices))
        except ValueError:
            message.ClearField(field.name)  # the number does not fit the field


def mutated(data: bytes, random: Random) -> bytes:
    """Mostly by fields, since few files with random bytes still decode."""
    if random.random() < 0.75:
        model = onnx.ModelProto.FromString(data)
        for _ in range(random.randint(1, 3)):
            _change_field(model, random)
        return model.SerializeToString()
    damaged = bytearray(data)
    damaged[random.randrange(len(data))] = random.randrange(256)
    return bytes(damaged[: random.randrange(len(data))] if random.random() < 0.1 else damaged)


def outcome(data: bytes) -> str:
    """Raises anything but `tosa_lite.Error` if the importer or the exporter is at fault."""
    try:
        module = read(data, None, "damaged.onnx")
        verify(module)
    except tosa_lite.Error:
        return "refused"
    text = tosa_lite.to_text(module)
    written = b"".join(write(tosa_lite.parse(text), None)[""])
    before, after = (onnx.ModelProto.FromString(each).graph for each in (data, written))
    assert sorted(map(_wiring, before.node)) == sorted(map(_wiring, after.node))
    assert [info.name for info in before.output] == [info.name for info in after.output]
    tosa_lite.optimize(module, "decompose")
    write(module, None)
    return "read"


def _wiring(node: onnx.NodeProto) -> list[object]:
    return [node.op_type, list(node.input), list(node.output)]


def sweep(count: int, first_seed: int = 0) -> Counter[str]:
    originals, counts = seeds(), Counter[str]()
    for seed in range(first_seed, first_seed + count):
        try:
            counts[outcome(mutated(originals[seed % len(originals)], Random(seed)))] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    return counts


def main(argv: list[str]) -> int:
    counts = sweep(*map(int, argv or ["5000"]))
    print(f"{counts['refused']} refused, {counts['read']} read and written back")
    return 0
