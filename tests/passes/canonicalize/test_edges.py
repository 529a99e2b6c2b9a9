"""Programs that Arm's model cannot run, or that are too long to write out."""

import random
from collections import Counter

import numpy as np
import pytest

import tosa_lite
from tosa_lite.rewriting.statistics import counting_into

ROW = "tensor<2xf32>"
CUBE = "tensor<2x2x2xf32>"


def canonicalized(text, check=True):
    module = tosa_lite.parse(text)
    tosa_lite.optimize(module, "canonicalize", check=check)
    return module


def test_a_long_chain_of_transposes_leaves_at_most_one():
    source, lines = random.Random(0), []
    for n in range(200):
        perms = ", ".join(map(str, source.choice([(1, 2, 0), source.sample(range(3), 3)])))
        lines += [
            f"%t{n} = tosa.transpose %x{n} {{perms = array<i32: {perms}>}} : ({CUBE}) -> {CUBE}",
            f"%x{n + 1} = tosa.ceil %t{n} : ({CUBE}) -> {CUBE}",
        ]
    body = "\n".join(lines)
    module = canonicalized(f"func.func @f(%x0: {CUBE}) -> {CUBE} {{{body} return %x200 : {CUBE}}}")
    assert tosa_lite.to_text(module).count("tosa.transpose") <= 1


def chain_with_skips(nodes, skips):
    """Every third op is a transpose, and every third adds an earlier value of any layout."""
    source, lines = random.Random(0), []
    for n in range(nodes):
        skip = max(n + 1 - source.choice(skips), 0)
        op = (
            f"tosa.transpose %x{n} {{perms = array<i32: 0, 2, 1>}} : ({CUBE})",
            f"tosa.sigmoid %x{n} : ({CUBE})",
            f"tosa.add %x{n}, %x{skip} : ({CUBE}, {CUBE})",
        )[n % 3]
        lines.append(f"%x{n + 1} = {op} -> {CUBE}\n")
    return f"func.func @f(%x0: {CUBE}) -> {CUBE} {{{''.join(lines)} return %x{nodes} : {CUBE}}}"


def test_a_transpose_inside_each_skip_connection_is_left_without_a_rewrite():
    text, counts = chain_with_skips(60, skips=[3]), Counter()
    with counting_into(counts):
        module = canonicalized(text, check=False)
    assert not counts
    assert tosa_lite.to_text(module) == tosa_lite.to_text(tosa_lite.parse(text))


def test_transposes_cancel_among_skip_connections_that_mix_layouts():
    text = tosa_lite.to_text(canonicalized(chain_with_skips(90, skips=range(2, 13))))
    assert text.count("tosa.transpose") <= 20  # of 30
    assert tosa_lite.to_text(canonicalized(text)) == text


def test_an_empty_dynamic_transpose_is_no_reshape():
    module = canonicalized("""
    func.func @f(%x: tensor<0x1x?xf32>) -> tensor<1x0x?xf32> {
      %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>}
        : (tensor<0x1x?xf32>) -> tensor<1x0x?xf32>
      return %0 : tensor<1x0x?xf32>
    }""")
    assert tosa_lite.evaluate(module, [np.zeros((0, 1, 5), np.float32)])[0].shape == (1, 0, 5)


def test_casts_to_an_unsigned_type_merge():
    module = canonicalized("""
    func.func @f(%x: tensor<64xi8>) -> tensor<64xui16> {
      %0 = tosa.cast %x : (tensor<64xi8>) -> tensor<64xi32>
      %1 = tosa.cast %0 : (tensor<64xi32>) -> tensor<64xui16>
      return %1 : tensor<64xui16>
    }""")
    assert tosa_lite.to_text(module).count("tosa.cast") == 1


def test_a_huge_window_over_a_splat_is_not_folded():
    image, pixel = "tensor<1x1x4000000x1xf32>", "tensor<1x1x1x1xf32>"
    text = f"""
    func.func @f() -> {pixel} {{
      %0 = "tosa.const"() <{{values = dense<1.0> : {image}}}> : () -> {image}
      %1 = tosa.max_pool2d %0 {{kernel = array<i64: 1, 4000000>, stride = array<i64: 1, 1>,
        pad = array<i64: 0, 0, 0, 0>}} : ({image}) -> {pixel}
      return %1 : {pixel}
    }}"""
    (remark,) = tosa_lite.optimize(tosa_lite.parse(text), "canonicalize")
    assert "large splat" in remark.message


ADD_ZERO = f"""%zero = "tosa.const"() <{{values = dense<0.0> : {ROW}}}> : () -> {ROW}
    %OUT = tosa.add %IN, %zero : ({ROW}, {ROW}) -> {ROW}"""
RECIPROCAL = f"%OUT = tosa.reciprocal %IN : ({ROW}) -> {ROW}"
IDENTITY = f"%OUT = tosa.identity %IN : ({ROW}) -> {ROW}"


@pytest.mark.parametrize(
    ("steps", "is_kept"),
    [
        ((ADD_ZERO, RECIPROCAL, IDENTITY), True),
        ((IDENTITY, ADD_ZERO, RECIPROCAL), True),
        ((IDENTITY, ADD_ZERO, IDENTITY), False),
    ],
    ids=["into a region", "out of a region", "never shown"],
)
def test_the_sign_of_a_zero_is_followed_through_regions(steps, is_kept):
    before, inside, after = (
        step.replace("IN", source).replace("OUT", result)
        for step, source, result in zip(steps, "xbd", "acr")
    )
    module = canonicalized(f"""
    func.func @f(%x: {ROW}, %p: tensor<i1>) -> {ROW} {{
      {before}
      %d = tosa.cond_if %p (%b = %a) : tensor<i1> ({ROW}) -> {ROW} {{
      ^bb0(%b: {ROW}):
        {inside}
        tosa.yield %c : {ROW}
      }} else {{
      ^bb0(%b: {ROW}):
        tosa.yield %b : {ROW}
      }}
      {after}
      return %r : {ROW}
    }}""")
    assert ("tosa.add" in tosa_lite.to_text(module)) == is_kept


@pytest.mark.parametrize(("start", "is_constant"), [(1, True), (0, False)])
def test_a_kernel_sliced_from_a_partly_dynamic_shape(start, is_constant):
    one, two, four, index = "!tosa.shape<1>", "!tosa.shape<2>", "!tosa.shape<4>", "tensor<1xi32>"
    image, pooled = "tensor<?x4x4x1xf32>", "tensor<?x?x?x1xf32>"
    module = canonicalized(f"""
    func.func @f(%x: {image}) -> {pooled} {{
      %n = tosa.dim %x {{axis = 0 : i32}} : ({image}) -> {one}
      %h = tosa.dim %x {{axis = 1 : i32}} : ({image}) -> {one}
      %all = tosa.concat_shape %n, %h, %h : ({one}, {one}, {one}) -> !tosa.shape<3>
      %at = "tosa.const"() <{{values = dense<{start}> : {index}}}> : () -> {index}
      %two = "tosa.const"() <{{values = dense<2> : {index}}}> : () -> {index}
      %k = tosa.slice_shape %all, %at, %two : (!tosa.shape<3>, {index}, {index}) -> {two}
      %p = tosa.const_shape {{values = dense<0> : tensor<4xindex>}} : () -> {four}
      %0 = tosa.max_pool2d_adaptive %x, %k, %k, %p : ({image}, {two}, {two}, {four}) -> {pooled}
      return %0 : {pooled}
    }}""")
    assert ("adaptive" not in tosa_lite.to_text(module)) == is_constant
