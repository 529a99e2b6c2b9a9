import re

from tests.paths import ROOT
from tosa_lite.from_onnx.node import CONVERTERS

PAGE = ROOT / "docs" / "onnx-to-tosa.md"


def test_the_manual_lists_exactly_the_operators_that_are_converted():
    section = PAGE.read_text().partition("## Operators")[2].partition("\n## ")[0]
    rows = re.findall(r"^\|.*?\| (.*?) \|", section, re.MULTILINE)[1:]
    listed = [name for row in rows for name in row.split(", ")]
    assert set(listed) == set(CONVERTERS), f"the table of operators in {PAGE.name} is out of date"
    assert len(listed) == len(CONVERTERS), "an operator is listed twice"
