"""What a TOSA implementation supports: a version, profiles, extensions and a level."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tosa_lite.dialects.tosa.limits import LEVEL_8K, LEVEL_NONE, Level
from tosa_lite.ir.diagnostics import UsageError, VerifyError, about
from tosa_lite.passes.validation.target_env import KEY, PROFILES, TargetEnv, stated_env

DRAFT = "1.1.draft"
EITHER_PROFILE = "pro_int or pro_fp"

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


_LEVELS = {"8k": LEVEL_8K, "none": LEVEL_NONE}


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


def _needs(extension: str) -> list[str]:
    return [EXTENSIONS[extension], *([DRAFT] if is_draft_extension(extension) else [])]


def _target_of(env: TargetEnv) -> Target:
    features = {env.specification_version, EITHER_PROFILE, *env.profiles, *env.extensions}
    return Target(frozenset(features), _LEVELS[env.level])


def _unknown_name(env: TargetEnv) -> str | None:
    for kind, given, known in (
        ("specification version", [env.specification_version], ("1.0", DRAFT)),
        ("level", [env.level], _LEVELS),
        ("profile", env.profiles, PROFILES),
        ("extension", env.extensions, EXTENSIONS),
    ):
        for name in given:
            if name not in known:
                return f"unknown TOSA {kind} '{name}': choose of {', '.join(known)}"
    return None if env.profiles else f"a TOSA target needs a profile: {EITHER_PROFILE}"


def _unmet_need(env: TargetEnv) -> str | None:
    for name in env.extensions:
        if lacking := _target_of(env).lacks(_needs(name)):
            return f"the TOSA extension {name} needs {lacking}"
    return None


@dataclass(frozen=True)
class TargetedPass(ModulePass):
    """A pass with the options of LLVM's `tosa-attach-target`.

    An option that is not set comes from the module's `tosa.target_env`, so read them by `target`.
    """

    specification_version: Literal["1.0", "1.1.draft"] | None = None
    profiles: tuple[str, ...] | None = None
    extensions: tuple[str, ...] | None = None
    level: Literal["8k", "none"] | None = None

    def target_options(self) -> dict[str, Any]:
        """Those that are set, as keywords for another such pass."""
        options = {name: getattr(self, name) for name in TargetEnv._fields}
        return {name: value for name, value in options.items() if value is not None}

    def check_target_options(self) -> None:
        """Raises `UsageError` for what is wrong whatever the module says."""
        if problem := _unknown_name(TargetEnv(**self.target_options())):
            raise UsageError(problem)

    def target(self, module: ModuleOp | None = None) -> Target:
        return _target_of(self.target_env(module))

    def target_env(self, module: ModuleOp | None = None) -> TargetEnv:
        """Raises `UsageError` for bad options, and `VerifyError` for a bad attribute."""
        self.check_target_options()
        stated = stated_env(module) or TargetEnv()
        env = stated._replace(**self.target_options())
        if module is not None and (problem := _unknown_name(env)):
            raise _bad_attribute(module, problem)
        if self.extensions is not None:
            if problem := _unmet_need(env):
                raise UsageError(problem)
            return env
        if self.profiles is not None or self.specification_version is not None:
            target = _target_of(env)  # the module's extensions go with what they extend
            kept = (name for name in env.extensions if not target.lacks(_needs(name)))
            return env._replace(extensions=tuple(kept))
        if module is not None and (problem := _unmet_need(env)):
            raise _bad_attribute(module, problem)
        return env


def _bad_attribute(module: ModuleOp, problem: str) -> VerifyError:
    return VerifyError(about(module, f"has a bad {KEY}: {problem}"))


@dataclass(frozen=True)
class AttachTargetPass(TargetedPass):
    """Writes the module's `tosa.target_env`, in the place of any that it has."""

    name = "tosa-attach-target"
    VERIFIES_ITS_CHANGES = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.target_env().attach_to(op)
