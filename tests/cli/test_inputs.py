"""How the files after `--input` are matched with a function's inputs."""

import zipfile

import numpy as np
import pytest

from tosa_lite.cli import opt as opt_command
from tosa_lite.cli import run as run_command

TYPE = "tensor<1xi32>"
FIVE, THREE = np.int32([5]), np.int32([3])


def difference(first="", second="", names=("%arg0", "%arg1")):
    """5 - 3 is 2 only if the inputs arrive in the right order."""
    a, b = names
    first, second = (f'{{onnx.name = "{name}"}}' if name else "" for name in (first, second))
    return f"""func.func @main({a}: {TYPE} {first}, {b}: {TYPE} {second}) -> {TYPE} {{
      %0 = tosa.sub {a}, {b} : ({TYPE}, {TYPE}) -> {TYPE}
      return %0 : {TYPE}
    }}"""


@pytest.mark.parametrize(
    ("program", "entries"),
    [
        (difference("x", "y"), {"y": THREE, "label": THREE, "x": FIVE}),
        (difference("input_2", "input_1"), {"input_1": THREE, "input_2": FIVE}),
        (difference("", "y"), {"y": THREE, "in0": FIVE}),
        (difference(names=("%a", "%b")), {"b": THREE, "a": FIVE}),
        (difference("x", "y"), {"p": FIVE, "q": THREE}),
        (difference(), {"arg2": THREE, "arg1": FIVE}),
    ],
)
def test_an_archive_is_matched(run, program, entries):
    np.savez("in.npz", **entries)
    assert run(program, "--input", "in.npz")[1].endswith(": [2]\n")


@pytest.mark.parametrize("files", [["y.npz", "x.npz"], ["y.npz", "x.npy"]])
def test_names_hold_across_files(run, files):
    np.savez("x.npz", x=FIVE)
    np.savez("y.npz", y=THREE)
    np.save("x.npy", FIVE)
    assert run(difference("x", "y"), "--input", *files)[1].endswith(": [2]\n")


@pytest.mark.parametrize(
    ("program", "entries", "message"),
    [
        (difference("x", "y"), {"y": THREE, "X": FIVE}, "but not 'x': the keys are 'y', 'X'"),
        (difference("x", "y"), {"y": THREE, "arr_0": FIVE}, "but not 'x'"),
        (difference(names=("%a", "%b")), {"b": THREE, "c": FIVE}, "but not 'a'"),
        (difference(), {"in1": THREE, "other": FIVE}, "numbers only some"),
    ],
)
def test_an_archive_that_names_some_inputs_is_not_taken_in_order(
    run, opt, program, entries, message
):
    np.savez("in.npz", **entries)
    for command, flags in ((run, []), (opt, ["--check"])):
        status, _, errors = command(program, *flags, "--input", "in.npz")
        assert status == 1
        assert message in errors


def test_an_archive_of_other_things_is_refused(run):
    with zipfile.ZipFile("in.npz", "w") as file:
        file.writestr("data.pkl", b"")
    assert "other things than NumPy arrays" in run(difference(), "--input", "in.npz")[2]


@pytest.mark.parametrize(
    "words",
    [
        "in.mlir --input a.npy b.npy",
        "--input a.npy b.npy in.mlir",
        "--input a.npy in.mlir --input b.npy",
        "in.mlir --input=a.npy b.npy",
        "-input a.npy b.npy -- in.mlir",
    ],
)
def test_both_commands_take_several_files_anywhere(run, capfd, words):
    np.save("a.npy", FIVE)
    np.save("b.npy", THREE)
    run(difference())
    assert run_command.main(words.split()) == 0
    assert capfd.readouterr().out.endswith(": [2]\n")
    assert opt_command.main(["--check", *words.split()]) == 0
