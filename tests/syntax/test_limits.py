import pytest

import tosa_lite


def with_attributes(*values, aliases=""):
    entries = ", ".join(f"a{index} = {value}" for index, value in enumerate(values))
    return f"{aliases}module attributes {{{entries}}} {{}}"


def aliases_of(count, body):
    """Each but the first is `body`, with `#` standing for the one before it."""
    later = (f"#a{n + 1} = {body.replace('#', f'#a{n}')}\n" for n in range(count))
    return "#a0 = [1]\n" + "".join(later)


def branches(count):
    blocks = "".join(f"^b{n}: cf.br ^b{n + 1}\n" for n in range(count))
    return f"func.func @f() {{\n{blocks}^b{count}: return\n}}"


PAST_A_LIMIT = {
    "lists": lambda n: with_attributes("[" * n + "]" * n),
    "modules": lambda n: "module {" * n + "}" * n,
    "aliases in aliases": lambda n: with_attributes(f"#a{n}", aliases=aliases_of(n, "[#]")),
    "affine sums": lambda n: with_attributes(f"affine_map<(d0, d1) -> ({'d0 + d1 + ' * n}d0)>"),
    "blocks": branches,
    "uses of a long alias": lambda n: with_attributes(
        *["#a16"] * n, aliases=aliases_of(16, "[#, #]")
    ),
    "vector constants": lambda n: f"%0 = arith.constant dense<1.0> : vector<{n}x{n}x{n}xf32>",
}


@pytest.mark.parametrize("make", PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_little_is_read_and_too_much_is_refused_with_its_position(make):
    assert tosa_lite.to_text(tosa_lite.parse(make(4))).startswith("module")
    with pytest.raises(tosa_lite.Error, match=r"<string>:\d+:\d+: error: .*limit"):
        tosa_lite.parse(make(3000))


def test_aliases_that_double_are_refused():
    with pytest.raises(tosa_lite.ParseError, match="aliases expand to more than"):
        tosa_lite.parse(with_attributes("#a60", aliases=aliases_of(60, "[#, #]")))


def test_aliases_that_each_repeat_a_long_one_are_refused():
    renamed = "".join(f"#a{n + 1} = #a{n}\n" for n in range(18, 200))
    with pytest.raises(tosa_lite.ParseError, match="aliases expand to more than"):
        tosa_lite.parse(with_attributes(1, aliases=aliases_of(18, "[#, #]") + renamed))
