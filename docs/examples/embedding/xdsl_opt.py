"""xDSL's own opt tool, with tosa-lite's dialects, reader and canonicalizer."""

import sys
from dataclasses import dataclass
from typing import IO

from xdsl.dialects.builtin import ModuleOp
from xdsl.xdsl_opt_main import xDSLOptMain

import tosa_lite
from tosa_lite.embedding import CanonicalizePass


@dataclass(frozen=True)
class TosaCanonicalize(CanonicalizePass):
    name = "tosa-canonicalize"  # xDSL has a `canonicalize` of its own


class Opt(xDSLOptMain):
    def register_all_dialects(self) -> None:
        self.ctx = tosa_lite.new_context()  # ours, and all of xDSL's but its `tosa`

    def register_all_frontends(self) -> None:
        super().register_all_frontends()
        self.available_frontends["mlir"] = self.read

    def register_all_passes(self) -> None:
        super().register_all_passes()
        self.register_pass(TosaCanonicalize.name, lambda: TosaCanonicalize)

    def read(self, file: IO[bytes]) -> ModuleOp:
        return tosa_lite.parse(file.read(), name=self.get_input_name(), context=self.ctx)


if __name__ == "__main__":
    try:
        Opt().run()
    except tosa_lite.Error as error:
        sys.exit(str(error))
