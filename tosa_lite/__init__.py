"""Rewrites the operators that NPUs lack into ones that they have, and checks the result.

`__all__` and docs/embedding.md list the public names. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tosa_lite.api import (
        calibrate,
        evaluate,
        load,
        optimize,
        parse,
        save,
        save_io_spec,
        split,
        to_text,
    )
    from tosa_lite.ir.diagnostics import (
        CheckError,
        Diagnostic,
        Error,
        EvaluationError,
        MissingExtraError,
        ParseError,
        UsageError,
        VerifyError,
    )
    from tosa_lite.syntax.context import new_context, register_dialects

__all__ = [
    "CheckError",
    "Diagnostic",
    "Error",
    "EvaluationError",
    "MissingExtraError",
    "ParseError",
    "UsageError",
    "VerifyError",
    "calibrate",
    "evaluate",
    "load",
    "new_context",
    "optimize",
    "parse",
    "register_dialects",
    "save",
    "save_io_spec",
    "split",
    "to_text",
]

if not TYPE_CHECKING:
    # Names load on first use, so that the commands can set the process up before xDSL is imported.
    def __getattr__(name: str) -> Any:
        if name in __all__:
            for home in ("ir.diagnostics", "syntax.context", "api"):
                module = import_module(f"{__name__}.{home}")
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
