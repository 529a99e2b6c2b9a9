"""Programs of one TOSA op, written briefly."""

import numpy as np


def one_op(name, operands, results, properties=""):
    """An operand is "2xf32" (an argument), "2xf32=1.0" (a constant), or a list (a shape)."""
    arguments, lines, types = [], [], []
    for index, operand in enumerate(operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            kind, values = "const_shape", f"dense<{operand or ''}> : tensor<{len(operand)}xindex>"
        else:
            tensor, _, literal = operand.partition("=")
            types.append(f"tensor<{tensor}>")
            kind, values = "const", literal and f"dense<{literal}> : {types[-1]}"
        if values:
            lines.append(f'%x{index} = "tosa.{kind}"() <{{values = {values}}}> : () -> {types[-1]}')
        else:
            arguments.append(f"%x{index}: {types[-1]}")
    results = [results] if isinstance(results, str) else results
    outputs = ", ".join(f"tensor<{tensor}>" for tensor in results)
    used = ", ".join(f"%x{index}" for index in range(len(operands)))
    made = ", ".join(f"%y{index}" for index in range(len(results)))
    stored = f" <{{{properties}}}>" if properties else ""
    lines.append(f'{made} = "tosa.{name}"({used}){stored} : ({", ".join(types)}) -> ({outputs})')
    lines.append(f"return {made} : {outputs}")
    return f"func.func @main({', '.join(arguments)}) -> ({outputs}) {{\n" + "\n".join(lines) + "\n}"


def assert_same(actual, expected):
    assert [(a.dtype, a.shape) for a in actual] == [(e.dtype, e.shape) for e in expected]
    for a, e in zip(actual, expected):
        is_plain = a.dtype.kind in "biu"
        np.testing.assert_array_equal(*(x if is_plain else x.astype(float) for x in (a, e)))
