import pytest

from tosa_lite.cli import opt as opt_command
from tosa_lite.cli import run as run_command


def _in_process(main, tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOSA_LITE_TRACEBACK", "1")

    def run(contents, *flags, name="in.mlir", **options):
        data = contents.encode() if isinstance(contents, str) else contents
        (tmp_path / name).write_bytes(data)
        return main([name, *map(str, flags)], **options), *capfd.readouterr()

    return run


@pytest.fixture
def opt(tmp_path, capfd, monkeypatch):
    """Runs tosa-lite-opt on a file of the given contents: status, output and errors."""
    return _in_process(opt_command.main, tmp_path, capfd, monkeypatch)


@pytest.fixture
def run(tmp_path, capfd, monkeypatch):
    return _in_process(run_command.main, tmp_path, capfd, monkeypatch)
