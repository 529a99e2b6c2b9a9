"""`--verify-roundtrip`: what is printed must read back as the same program."""

from __future__ import annotations

from itertools import zip_longest

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from tosa_lite.ir.diagnostics import Error, VerifyError, about
from tosa_lite.syntax import parse, to_chunks, to_text
from tosa_lite.syntax.writer import spelling_of


def verify_round_trip(module: ModuleOp, context: Context, spelling: str | None) -> None:
    """Goes through the custom form in `spelling`, and through the generic form."""
    spelling = spelling or spelling_of(module)
    wanted = to_text(module, spelling, generic=True)
    for form, generic in (("custom", False), ("generic", True)):
        text = b"".join(to_chunks(module, spelling, generic=generic))
        try:
            again = parse(text, f"<{form} form>", context)
        except Error as error:
            failure = about(module, f"cannot be read back from its {form} form")
            causes = (each._replace(severity="note") for each in error.diagnostics)
            raise VerifyError(failure, *causes) from None
        found = to_text(again, spelling, generic=True)
        for old, new in zip_longest(wanted.splitlines(), found.splitlines(), fillvalue=""):
            if old != new:
                change = f"'{old.strip()}' becomes '{new.strip()}'"
                raise VerifyError(about(module, f"changes through its {form} form: {change}"))
