"""Finds the modules of a package that are commands: those that define `main`."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path


def commands(package: str) -> list[str]:
    folder = Path(import_module(package).__path__[0])
    names = [module.name for module in pkgutil.iter_modules([str(folder)])]
    return [n for n in names if n[0] != "_" and "\ndef main(" in (folder / f"{n}.py").read_text()]


def chosen(package: str, names: list[str]) -> list[str]:
    known = commands(package)
    names = [name.replace("-", "_") for name in names]
    if not set(names) <= set(known):
        print(f"choose from: {', '.join(known)}", file=sys.stderr)
        sys.exit(0 if set(names) & {"_h", "__help"} else 2)
    return names or known
