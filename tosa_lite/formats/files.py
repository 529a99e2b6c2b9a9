"""Reading files, and replacing them so that a failure never leaves half of one."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from tosa_lite.formats import MAIN_FILE, Files
from tosa_lite.ir.diagnostics import Error


def _failure(verb: str, path: Path, error: Exception) -> Error:
    return Error(f"cannot {verb} '{path}': {getattr(error, 'strerror', None) or error}")


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise _failure("read", path, error) from None


def write_files(path: Path, files: Files) -> None:
    write_together({path: files})


def write_together(outputs: Mapping[Path, Files]) -> None:
    """Everything is written to temporary files first. A main file follows those beside it."""
    staged: list[tuple[Path, Path]] = []
    try:
        for path, files in outputs.items():
            for name in sorted(files, reverse=True):
                target = path if name == MAIN_FILE else path.with_name(name)
                if _is_stream(target):
                    with target.open("ab") as stream:
                        stream.writelines(files[name])
                    continue
                target = Path(os.path.realpath(target))
                if any(target == taken for _, taken in staged):
                    raise Error(f"two outputs would be written to '{path}'")
                staged.append((target.with_name(f".{os.urandom(8).hex()}.tmp"), target))
                _stage(*staged[-1], files[name])
        for temporary, path in staged:
            temporary.replace(path)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise _failure("write", path, error) from None
    finally:
        for temporary, _ in staged:
            with suppress(OSError):
                temporary.unlink()


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or a name for an open descriptor: it must be written, not replaced."""
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return path.exists() and not path.is_file()


def _stage(temporary: Path, target: Path, chunks: Iterable[bytes | memoryview]) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with temporary.open("xb") as stream:
        if target.exists():
            with suppress(OSError):  # some file systems have no modes
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        stream.writelines(chunks)
