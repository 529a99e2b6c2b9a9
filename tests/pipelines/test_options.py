"""The text of passes' options."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from xdsl.passes import ModulePass

from tosa_lite import UsageError
from tosa_lite.pipelines.parsing import make_pass, parse_pipeline
from tosa_lite.pipelines.registry import Entry


@dataclass(frozen=True)
class Sample(ModulePass):
    name = "sample"

    file: Path | None = None
    ops: tuple[str, ...] = ()
    note: str = ""
    count: int = 0
    scale: float = 1.0
    is_loud: bool = False

    def __post_init__(self):
        if self.count == 13:
            raise TypeError("a bug in the pass")
        if self.count == 14:
            raise ValueError("count is too large")

    def apply(self, ctx, op):
        raise NotImplementedError


@dataclass(frozen=True)
class Needy(ModulePass):
    name = "needy"

    size: int

    def apply(self, ctx, op):
        raise NotImplementedError


PASSES = {cls.name: Entry(cls, "") for cls in (Sample, Needy)}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("file=my ops.txt", Sample(Path("my ops.txt"))),
        ("file=bob's  ops, new.txt count=2", Sample(Path("bob's  ops, new.txt"), count=2)),
        ("file=my ops.txt is-loud", Sample(Path("my ops.txt"), is_loud=True)),
        ('file="a count=2.txt"', Sample(Path("a count=2.txt"))),
        ("file='a}b.txt' note={x y}", Sample(Path("a}b.txt"), note="x y")),
        (r"file=C:\models\new ops.txt", Sample(Path(r"C:\models\new ops.txt"))),
        ("file=runs/lr=3/ops.txt", Sample(Path("runs/lr=3/ops.txt"))),
        ("file=~/ops.txt", Sample(Path.home() / "ops.txt")),
        ("ops=GridSample,LSTM", Sample(ops=("GridSample", "LSTM"))),
        ("ops=GridSample , LSTM, count=1", Sample(ops=("GridSample", "LSTM"), count=1)),
        ('ops="GridSample, LSTM"', Sample(ops=("GridSample", "LSTM"))),
        ("ops={A,B}", Sample(ops=("A", "B"))),
        ("""ops="a,b",'c d'""", Sample(ops=("a,b", "c d"))),
        ("\tops=  note='' is_loud=0\nscale=0.5 ", Sample(scale=0.5)),
    ],
)
def test_values_are_read_alike_in_a_flag_and_in_a_pipeline(text, wanted):
    assert make_pass("sample", text, PASSES) == wanted
    assert parse_pipeline(f"sample{{{text}}},sample", PASSES) == [wanted, Sample()]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sample", "file=ops.txt cuont=2", "no option 'cuont'; did you mean 'count'"),
        ("sample", "count=2 is-lod", "no option 'is-lod'"),
        ("sample", "ops=A B", "no option 'B'"),
        ("sample", "file='my ops.txt", "must end with '"),
        ("sample", "file=", "must name a file"),
        ("sample", "scale=big", "must be a float, not 'big'"),
        ("sample", "count=14", "count is too large"),
        ("needy", "", "needs the option 'size'"),
    ],
)
def test_bad_options_are_usage_errors(name, text, message):
    with pytest.raises(UsageError, match=message):
        make_pass(name, text, PASSES)


def test_a_bug_in_a_pass_is_not_blamed_on_its_options():
    with pytest.raises(TypeError, match="a bug in the pass"):
        make_pass("sample", "count=13", PASSES)
