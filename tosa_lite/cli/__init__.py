"""The console scripts. They own their process; `cli.opt.main` and `cli.run.main` do not."""

from __future__ import annotations

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

_SIGNALLED = 128  # plus the signal's number is the status that shells give
_INTERRUPTED = _SIGNALLED + signal.SIGINT
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _unwind(number: int, frame: object) -> NoReturn:
    """Leaves through every `finally`, which removes temporary files and ends child processes."""
    for each in _ENDING_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # `timeout` signals twice, which would cut that short
    sys.exit(_SIGNALLED + number)


def _command(module: str) -> NoReturn:
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) is signal.SIG_DFL:  # under `nohup`, one is ignored
            signal.signal(number, _unwind)
    try:
        status = import_module(f"{__name__}.{module}").main()
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, AttributeError):
                stream.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    if "onnxruntime" in sys.modules:
        sys.exit(status)  # it has threads and files to close
    os._exit(status)  # freeing a large module object by object takes as long as reading it


def opt_command() -> NoReturn:
    if not any(argument.lstrip("-").startswith("check") for argument in sys.argv[1:]):
        gc.disable()  # building IR makes little garbage, and collecting costs a fifth of the time
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin at start-up
    _command("opt")


def run_command() -> NoReturn:
    _command("run")
