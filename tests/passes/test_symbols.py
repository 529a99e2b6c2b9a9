"""The passes on functions, against LLVM's own and on call graphs that are large."""

import random
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

import tosa_lite

TYPE = "tensor<2xf32>"


def function(name, callees, visibility="private", op="sin"):
    lines = [f"%0 = tosa.{op} %x : ({TYPE}) -> {TYPE}"]
    for n, callee in enumerate(callees):
        lines.append(f"%{n + 1} = call @{callee}(%{n}) : ({TYPE}) -> {TYPE}")
    lines.append(f"return %{len(callees)} : {TYPE}")
    return f"func.func {visibility} @{name}(%x: {TYPE}) -> {TYPE} {{ {' '.join(lines)} }}\n"


def random_call_graph(seed):
    rng = random.Random(seed)
    return "".join(
        function(
            f"f{n}",
            [f"f{rng.randrange(n)}" for _ in range(rng.randrange(3) if n else 0)],
            rng.choice(["", "private", "private"]),
            rng.choice(["sin", "cos", "tanh"]),
        )
        for n in range(7)
    )


@pytest.mark.parametrize("passes", ["symbol-dce", "inline,symbol-dce"])
def test_the_text_is_that_of_llvm(opt, passes):
    """LLVM's inliner alone keeps some functions that only dead ones called."""
    flag = f"--pass-pipeline=builtin.module({passes})"
    text = "// -----\n".join(map(random_call_graph, range(20)))
    tool = Path(find_spec("torch_mlir").submodule_search_locations[0], "_mlir_libs/torch-mlir-opt")
    theirs = subprocess.check_output([tool, "--split-input-file", flag], input=text, text=True)
    assert opt(text, "--split-input-file", flag)[1].split() == theirs.split()


def test_a_long_chain_of_calls_is_inlined():
    chain = [function(f"f{n}", [f"f{n + 1}"]) for n in range(1200)]
    module = tosa_lite.parse("".join([function("main", ["f0"], ""), *chain, function("f1200", [])]))
    tosa_lite.optimize(module, "inline")
    text = tosa_lite.to_text(module)
    assert (text.count("func.func"), text.count("tosa.sin")) == (1, 1202)


def test_calls_that_double_at_each_level_are_refused_at_once():
    levels = [function(f"f{n + 1}", [f"f{n}"] * 2) for n in range(40)]
    module = tosa_lite.parse("".join([function("f0", []), *levels, function("main", ["f40"], "")]))
    with pytest.raises(tosa_lite.VerifyError, match="would grow by over"):
        tosa_lite.optimize(module, "inline")
