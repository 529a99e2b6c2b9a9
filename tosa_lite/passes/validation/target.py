"""What a TOSA implementation supports: a version, profiles, extensions and a level."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from xdsl.passes import ModulePass

from tosa_lite.ir.diagnostics import UsageError

DRAFT = "1.1.draft"
EITHER_PROFILE = "pro_int or pro_fp"
PROFILES = ("pro_int", "pro_fp")

# Each extension, with the profile that it extends.
EXTENSIONS = {
    **dict.fromkeys(("int16", "int4", "doubleround", "inexactround"), "pro_int"),
    **dict.fromkeys(("bf16", "fp8e4m3", "fp8e5m2", "fft", "mxfp", "mxfp_conv"), "pro_fp"),
    **dict.fromkeys(("mx_common", "mx_fp4e2m1", "mx_fp6e2m3", "mx_fp6e3m2"), "pro_fp"),
    **dict.fromkeys(("mx_fp8e4m3", "mx_fp8e5m2", "mx_int8"), "pro_fp"),
    **dict.fromkeys(("variable", "controlflow", "dynamic", "int64", "shape"), EITHER_PROFILE),
}


def is_draft_extension(name: str) -> bool:
    return name.startswith("mx") or name in ("int64", "shape")


class Level(NamedTuple):
    name: str
    rank: int
    kernel: int
    stride: int
    scale: int
    log2_size: int
    nesting: int
    list_size: int
    shape_length: int


_LEVELS = {
    "8k": Level("8K", 6, 8192, 8192, 256, 31, 6, 64, 16),
    "none": Level("none", 32, 2**31 - 1, 2**31 - 1, 2048, 63, 256, 256, 64),
}


class Target(NamedTuple):
    """`features` holds the names of the profiles and extensions, and DRAFT for that version."""

    features: frozenset[str]
    level: Level

    def lacks(self, needs: Iterable[str]) -> str:
        """The needs that are not met, in words. Empty if all are."""
        return " and ".join(sorted(map(_in_words, set(needs) - self.features), reverse=True))


def _in_words(feature: str) -> str:
    if feature == DRAFT:
        return f"specification version {DRAFT}"
    return f"extension {feature}" if feature in EXTENSIONS else f"profile {feature}"


@dataclass(frozen=True)
class TargetedPass(ModulePass):
    """A pass with the options of LLVM's `tosa-attach-target`."""

    specification_version: Literal["1.0", "1.1.draft"] = "1.0"
    profiles: tuple[str, ...] = PROFILES
    extensions: tuple[str, ...] = ()
    level: Literal["8k", "none"] = "8k"

    def target(self) -> Target:
        """Raises `UsageError` for options that do not go together."""
        for kind, given, known in (
            ("specification version", [self.specification_version], ("1.0", DRAFT)),
            ("level", [self.level], _LEVELS),
            ("profile", self.profiles, PROFILES),
            ("extension", self.extensions, EXTENSIONS),
        ):
            for name in given:
                if name not in known:
                    raise UsageError(f"unknown TOSA {kind} '{name}': choose of {', '.join(known)}")
        if not self.profiles:
            raise UsageError(f"a TOSA target needs a profile: {EITHER_PROFILE}")
        features = {self.specification_version, EITHER_PROFILE, *self.profiles, *self.extensions}
        target = Target(frozenset(features), _LEVELS[self.level])
        for name in self.extensions:
            if lacking := target.lacks([EXTENSIONS[name], *[DRAFT] * is_draft_extension(name)]):
                raise UsageError(f"the TOSA extension {name} needs {lacking}")
        return target
