"""No op, however malformed, ends in a Python exception."""

import random
import re
from contextlib import suppress

import tosa_lite
from tests.paths import ROOT
from tosa_lite.dialects import tosa

EVERY_OP = (ROOT / "tests/filecheck/dialects/tosa/ops.mlir").read_text()
SHAPES = ["", "*x", "?x", "0x", "1x", "4x", "?x?x", "1x2x2x", "?x?x?x", "1x0x2x2x", "?x?x?x?x"]
ELEMENTS = ["i1", "i4", "i8", "ui8", "i16", "i32", "i64", "index", "f16", "f32", "f64"]
ELEMENTS += ["complex<f32>", "!quant.uniform<u8:f32, 0.5>", "!tosa.mxint8"]
OTHER_TYPES = ["f32", "memref<4xf32>", *(f"!tosa.shape<{n}>" for n in (0, 1, 2, 4))]
NUMBERS = [-(2**31), -2, -1, 0, 1, 2, 3, 2**31 - 1]
TYPE = re.compile(r"tensor<[^>]*>|!tosa\.shape<\d+>")
STEPS = ["tosa-validate", "tosa-infer-shapes", "tosa-legalize-types"]


def test_the_round_trip_file_has_every_op():
    assert set(re.findall(r"tosa\.\w+", EVERY_OP)) >= {op.name for op in tosa.TOSA.operations}


def constant(rng, name, of_type):
    """A line that defines the value, or None to leave it an argument."""
    if match := re.fullmatch(r"!tosa\.shape<([1-9])>", of_type):
        values = rng.choices(NUMBERS + [1, 2] * 8, k=int(match[1]))
        values = f"dense<{values}> : tensor<{match[1]}xindex>"
        return f'{name} = "tosa.const_shape"() <{{values = {values}}}> : () -> {of_type}'
    if match := re.fullmatch(r"tensor<(\d+x)*([if])\d\d?>", of_type):
        values = f"dense<{rng.choice([0, 1, -1])}{'.0' * (match[2] == 'f')}> : {of_type}"
        return f'{name} = "tosa.const"() <{{values = {values}}}> : () -> {of_type}'
    return None


def mutant(rng, line):
    name, middle, signature = re.fullmatch(r'.*?("tosa.\w+")\(.*?\)(.*) : (\(.*)', line).groups()
    element, shape = rng.choice(ELEMENTS), rng.choice(SHAPES)

    def other_type(match):
        choices = [f"tensor<{shape}{match[0].rpartition('x')[2]}"] * 3 if "x" in match[0] else []
        choices += [f"tensor<{shape}{element}>", rng.choice(OTHER_TYPES)]
        return rng.choice(choices) if rng.random() < 0.2 else match[0]

    operands, results = (
        [other_type(match) for match in TYPE.finditer(part)] for part in signature.split("->")
    )
    if rng.random() < 0.3:
        old = rng.choice(["f32", "i32"])
        operands, results = ([t.replace(old, element) for t in ts] for ts in (operands, results))
        middle = middle.replace("acc_type = f32", f"acc_type = {element}")
    if rng.random() < 0.1:
        operands = operands[:-1] if rng.random() < 0.5 else operands + operands[:1]
    if rng.random() < 0.3:
        middle = re.sub(r"(?<= )\d+(?=[,> ])", lambda _: str(rng.choice(NUMBERS)), middle)
    names = [f"%x{index}" for index in range(len(operands))]
    lines = [constant(rng, *pair) if rng.random() < 0.6 else None for pair in zip(names, operands)]
    arguments = [f"{n}: {t}" for n, t, line in zip(names, operands, lines) if line is None]
    made, outputs = ", ".join(f"%y{n}" for n in range(len(results))), ", ".join(results)
    op = f"{name}({', '.join(names)}){middle} : ({', '.join(operands)}) -> ({outputs})"
    ending = f"{made} = {op}\nreturn {made} : {outputs}" if results else f"{op}\nreturn"
    body = "\n".join([*filter(None, lines), ending])
    return f"func.func @main({', '.join(arguments)}) -> ({outputs}) {{\n{body}\n}}"


def test_mutants_are_refused_or_survive_each_pass():
    rng = random.Random(0)
    generic = tosa_lite.to_text(tosa_lite.parse(EVERY_OP), generic=True)
    lines = [line for line in generic.splitlines() if re.search(r'"tosa\..* : \(.*->', line)]
    accepted = 0
    for line in lines * 10:
        text = mutant(rng, line)
        try:
            module = tosa_lite.parse(text)
        except tosa_lite.Error:
            continue
        accepted += 1
        for step in STEPS:
            with suppress(tosa_lite.Error):
                tosa_lite.optimize(module, step)
        tosa_lite.parse(tosa_lite.to_text(module))
    assert accepted > 2 * len(lines)
