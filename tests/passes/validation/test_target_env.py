import pytest

from tests.programs import unary
from tosa_lite.formats.arm_tools import run_tool


@pytest.mark.parametrize(
    "options",
    [
        "profiles=pro_int",
        "profiles=pro_fp,pro_int extensions=int16,bf16 level=none",
        "specification_version=1.1.draft profiles=pro_fp extensions=shape",
    ],
)
def test_the_attribute_is_written_as_tosa_opt_writes_it(opt, options):
    flag = f"--tosa-attach-target={options}"
    theirs = run_tool("tosa-opt", flag, stdin=unary().encode()).decode()
    assert opt(unary(), flag)[1].split() == theirs.split()
    assert opt(theirs, "--tosa-validate")[0] == ("pro_fp" not in options)
