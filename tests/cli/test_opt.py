import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from xdsl.ir import Dialect
from xdsl.irdl import IRDLOperation, irdl_op_definition
from xdsl.passes import ModulePass

from tests.paths import ROOT
from tests.programs import unary
from tools.benchmarks import compiler_inputs


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--canonicalise", "did you mean '--canonicalize'?"),
        ("--pass-pipeline=builtin.module(decompos)", "did you mean 'decompose'?"),
        ("--pass-pipeline=builtin.module(cse", "lacks a ')'"),
        ("--canonicalize=max-bin=3", "did you mean 'max-bins'?"),
        ("--canonicalize=max-bins=many", "must be a whole number"),
        ("--canonicalize=roi-strategy=fast", "must be one of auto, slice, gather"),
        ("--target=gpu", "choose from tosa, qnn-htp"),
        ("--check=gpu", "invalid choice"),
        ("--input=x.npy", "--check"),
        ("--mlir-print-ir-after=cse", "the passes that run are none"),
        ("--inline=default-pipeline=cs", "did you mean 'cse'?"),
    ],
)
def test_bad_usage(opt, flag, message):
    status, output, errors = opt(unary(), flag)
    assert (status, output) == (2, "")
    assert message in errors


@pytest.mark.parametrize(
    ("comment", "name", "complaint"),
    [
        ("expected-error@+1 {{unknown operation}}", "nope", None),
        ("expected-error-re@below {{unknown {{.*}}'tosa.n{{o+}}pe'}}", "nope", None),
        ("expected-error@+1 {{something else}}", "nope", "unexpected error"),
        ("expected-error@+2 {{unknown operation}}", "nope", "was not produced"),
        ("expected-remark@+1 {{unknown operation}}", "nope", "unexpected error"),
        ("expected-error@+1 {{unknown operation}}", "exp", "was not produced"),
    ],
)
def test_verify_diagnostics_really_matches(opt, comment, name, complaint):
    text = unary(name).replace("\n", f"\n// {comment}\n", 1)
    status, _, errors = opt(text, "--verify-diagnostics")
    assert status == (complaint is not None)
    assert complaint in errors if complaint else not errors


def test_only_expected_diagnostics_may_be_verified(opt):
    flag = "--verify-diagnostics=only-expected"
    assert opt(unary("unheard_of"), flag)[::2] == (0, "")
    assert "was not produced" in opt("// expected-error {{this}}\n" + unary(), flag)[2]


def test_mlir_opts_ways_to_write_flags(opt):
    flags = (
        "-verify-each=0",
        "-canonicalize=test-convergence",
        "--mlir-print-op-generic=false",
        "--tosa-validate=strict-op-spec-alignment",
    )
    assert opt(unary(), *flags) == opt(unary())
    assert '"tosa.exp"' in opt(unary(), "--mlir-print-op-generic=true")[1]


def test_an_op_that_folding_shows_to_be_invalid_is_an_error(opt):
    example = ROOT / "docs/examples/adaptive_pool.mlir"
    status, output, errors = opt(
        example.read_text().replace("dense<2>", "dense<4>"), "--canonicalize"
    )
    assert (status, output) == (1, "")
    assert "in.mlir:8:8: error: 'tosa.max_pool2d_adaptive' op result type" in errors


def test_split_parts_keep_their_line_numbers_and_fail_alone(opt):
    status, output, errors = opt(f"{unary()}// -----\n{unary('nope')}", "--split-input-file")
    assert status == 1
    assert "tosa.exp" in output
    assert errors.startswith("in.mlir:7:8: error")


def test_a_plain_run_imports_no_numpy():
    code = (
        "import sys; from tosa_lite.cli.opt import main\n"
        "sys.exit(main(['--canonicalize', '--cse']) or 'numpy' in sys.modules)"
    )
    text = compiler_inputs.varied(200, for_xdsl=True)
    subprocess.run(
        [sys.executable, "-c", code], input=text, text=True, capture_output=True, check=True
    )


def test_slow_work_shows_progress_on_a_terminal():
    code = (
        "import sys; from tosa_lite.cli.progress import Progress\n"
        "with Progress('tool') as progress, progress.stage('thinking'): sys.stdin.read()"
    )
    terminal, its_end = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stderr=its_end):
        os.close(its_end)
        assert b"tool: thinking (" in os.read(terminal, 100)
    os.close(terminal)


def test_xdsls_own_tool_still_works():
    command = [Path(sys.executable).with_name("xdsl-opt"), "-p", "canonicalize"]
    done = subprocess.run(command, input=unary("sin"), capture_output=True, text=True, check=True)
    assert "tosa.sin" in done.stdout


@pytest.mark.parametrize("failure", [TypeError, KeyError])
def test_our_own_mistakes_are_internal_errors(opt, monkeypatch, failure):
    class Broken(ModulePass):
        name = "broken"

        def apply(self, ctx, op):
            raise failure("oops")

    monkeypatch.delenv("TOSA_LITE_TRACEBACK")
    status, output, errors = opt(unary(), "--broken", passes=[Broken])
    assert (status, output) == (1, "")
    assert errors.startswith(f"tosa-lite-opt: internal error: {failure.__name__}")


@pytest.mark.parametrize(
    ("printed", "message"),
    [("", "changes through its custom form"), (" ?", "cannot be read back from its custom form")],
)
def test_a_printer_that_loses_something_fails_the_round_trip(opt, printed, message):
    @irdl_op_definition
    class Lossy(IRDLOperation):
        name = "toy.lossy"

        def print(self, printer):
            printer.print_string(printed)

        @classmethod
        def parse(cls, parser):
            return cls.create()

    text, dialects = '"toy.lossy"() {size = 3} : () -> ()', [Dialect("toy", [Lossy])]
    assert opt(text, dialects=dialects)[0] == 0
    status, output, errors = opt(text, "--verify-roundtrip", dialects=dialects)
    assert (status, output) == (1, "")
    assert message in errors


def test_the_help_is_short(opt):
    assert len(opt("", "--help")[1].splitlines()) <= 60


def test_a_value_that_spells_a_flag_without_its_dash_stays_a_value(opt, tmp_path):
    assert opt(unary(), "-o", "o")[0] == 0
    assert "tosa.exp" in (tmp_path / "o").read_text()
