import numpy as np
import pytest

import tosa_lite
from tests.dialects.tosa.programs import assert_same, one_op
from tosa_lite.formats import arm_tools
from tosa_lite.ir.diagnostics import MissingExtraError, ParseError

WEIGHTS = np.arange(200, dtype=np.float32)
MODEL = f"""
func.func @forward(%x: tensor<200xf32> {{tosa.tensor_name = "in \\22put"}})
    -> (tensor<200xf32> {{tosa.tensor_name = "sum"}}) {{
  %w = arith.constant dense_resource<w> : tensor<200xf32>
  %0 = tosa.add %x, %w : (tensor<200xf32>, tensor<200xf32>) -> tensor<200xf32>
  return %0 : tensor<200xf32>
}}
{{-# dialect_resources: {{builtin: {{w: "0x04000000{WEIGHTS.tobytes().hex()}"}}}} #-}}
"""


@pytest.fixture
def file(tmp_path):
    tosa_lite.save(tosa_lite.parse(MODEL), tmp_path / "model.tosa")
    return tmp_path / "model.tosa"


def test_weights_and_names_survive(file):
    module = tosa_lite.load(file)
    assert_same(tosa_lite.evaluate(module, [WEIGHTS]), [2 * WEIGHTS])
    assert 'tosa.tensor_name = "in \\22put"' in tosa_lite.to_text(module)


@pytest.mark.parametrize("element", ["i1", "i4", "i48", "bf16", "f8E5M2"])
def test_long_constants_of_odd_types_survive(tmp_path, element):
    values = np.random.default_rng(0).integers(-7, 8, 203)
    listed = values < 0 if element == "i1" else values * 1.0 if "f" in element else values
    constant = f"203x{element}={str(listed.tolist()).lower()}"
    module = tosa_lite.parse(one_op("identity", [constant], f"203x{element}"))
    tosa_lite.save(module, tmp_path / "m.tosa")
    assert_same(
        tosa_lite.evaluate(tosa_lite.load(tmp_path / "m.tosa"), []), tosa_lite.evaluate(module, [])
    )


@pytest.mark.parametrize(("element", "version"), [("i32", "1.0"), ("i64", "1.1")])
def test_is_marked_with_the_version_that_it_needs(tmp_path, element, version):
    program = one_op("abs", [f"2x{element}"], f"2x{element}")
    tosa_lite.save(tosa_lite.parse(program), tmp_path / "m.tosa")
    assert f'fbs_version = "{version}' in tosa_lite.to_text(tosa_lite.load(tmp_path / "m.tosa"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"\x1c\0\0\0TFL3" + data[8:],
        lambda data: data[:8],
        lambda data: data[: len(data) // 2],
        lambda data: data[:8] + b"\xff" * (len(data) - 8),
    ],
    ids=["empty", "other kind", "header", "half", "overwritten"],
)
def test_a_damaged_file_gets_one_error(file, damage):
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ParseError, match=r"model\.tosa is (damaged|not a TOSA)") as caught:
        tosa_lite.load(file)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("operand", "result", "message"),
    [("2xf64", "2xf64", "has f64"), ("2xi4=[1, -8]", "2xi4", "holds -8")],
)
def test_refuses_what_the_translator_would_write_wrongly(tmp_path, operand, result, message):
    with pytest.raises(tosa_lite.Error, match=message):
        tosa_lite.save(tosa_lite.parse(one_op("identity", [operand], result)), tmp_path / "m.tosa")
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(file, monkeypatch):
    monkeypatch.setattr(arm_tools, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"reading a \.tosa file needs the 'arm' extra"):
        tosa_lite.load(file)
