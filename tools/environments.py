"""Python environments for oracles that are too large for CI, made when a command needs them."""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path


class InstallError(Exception):
    """An environment cannot be made."""


def cache_folder(variable: str, default_name: str) -> Path:
    """The folder that an environment variable names, or else one in the user's cache."""
    default = Path.home() / ".cache/tosa-lite" / default_name
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def python_with(name: str, requirements: Sequence[str], home: Path) -> Path:
    """The interpreter of the environment at `home`. Messages call its contents `name`."""
    if os.environ.get("CI"):
        raise InstallError(f"this needs {name}, which CI does not install")
    python, receipt = home / "bin/python", home / "installed-requirements.txt"
    if not receipt.exists() or receipt.read_text().split() != list(requirements):
        print(f"installing {name} in {home}", file=sys.stderr, flush=True)
        if not python.exists():
            venv.create(home, with_pip=True, symlinks=True)
        command = [python, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
        if subprocess.run([*command, *requirements], stdout=sys.stderr).returncode:
            raise InstallError(f"installing {name} failed")
        receipt.write_text("\n".join(requirements))
    return python
