"""Feeds mutated programs to the readers. Any outcome but a result or a `tosa_lite.Error` is a find.

For MLIR text, what is accepted must also print as text that reads back the same, survive
`--canonicalize`, and, where LLVM accepts it too, mean what LLVM takes it to mean.
"""

from __future__ import annotations

import argparse
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from random import Random

import tosa_lite
from tools.benchmarks.compiler import llvm_binary
from tools.suites import onnx_mutations
from tosa_lite.formats import serialize
from tosa_lite.formats.reading import read_module

ROOT = Path(__file__).parents[1]
MEMORY_CAP = 4 << 30
HANG_SECONDS = 30

# It leaves an alias inside a foreign attribute dangling, and drops a nan_mode that is quoted.
_LLVM_MISREADS = re.compile(rb'<#|nan_mode\s*=\s*"')
_TOKEN = re.compile(rb"[A-Za-z_$%#!@^][\w$.]*|[0-9]+|\s+|.", re.DOTALL)
_ODD_TOKENS = [
    *b'( ) [ ] { } < > , : = -> ? * - . x " \\ // {-# #-} #0 ^bb0 %0 loc( dense< unit none'.split(),
    *b"0 1 -1 2 0x 0xFF 1e99 2147483648 9223372036854775807 99999999999999999999".split(),
    *b"i1 i4 i48 ui8 f16 bf16 f64 index i0 i128 f80".split(),
    *b"tensor<*xf32> tensor<0xf32> tensor<f32>".split(),
    *(b"\n", b"\xff", "é".encode(), b"!tosa.shape<0>", b"memref<2xf32>", b"vector<2xi8>"),
]


def mlir_seeds() -> list[bytes]:
    """Every part of the lit tests, by function where there are many, in each spelling."""
    seeds = []
    for path in sorted((ROOT / "tests" / "filecheck").rglob("*.mlir")):
        text = re.sub(r"(?m)^\s*//(?! -----).*\n", "", path.read_text())
        for part in text.split("// -----"):
            seeds += re.split(r"(?m)^(?=func\.func)", part) if len(part) > 4000 else [part]
    for index, seed in enumerate(seeds[::3]):
        try:
            module = tosa_lite.parse(seed)
        except tosa_lite.Error:
            continue
        syntax = ("keyword", "quoted", "attr-dict")[index % 3]
        seeds.append(tosa_lite.to_text(module, syntax, generic=index % 2 == 1))
    return [seed.encode() for seed in seeds if seed.strip()]


def mutated_text(data: bytes, random: Random) -> bytes:
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        tokens = _TOKEN.findall(data) or [b""]
        at, other = random.randrange(len(tokens)), random.randrange(len(tokens))
        alike = [
            token
            for token in tokens
            if token[:1] == tokens[at][:1] or (token.isdigit() and tokens[at].isdigit())
        ]
        match random.randrange(8):
            case 0:
                del tokens[at : at + random.choice([1, 1, 3, 10])]
            case 1:
                tokens.insert(at, random.choice(_ODD_TOKENS))
            case 2:
                tokens[at] = random.choice(_ODD_TOKENS)
            case 3 | 4:
                tokens[at] = random.choice(alike)
            case 5:
                tokens[at:at] = tokens[other : other + random.randint(1, 12)] * random.choice(
                    [1, 1, 200]
                )
            case _:  # everywhere at once, so that types still agree
                old, new = (
                    tokens[at],
                    random.choice(_ODD_TOKENS if random.random() < 0.7 else alike),
                )
                if types := re.findall(rb"(?<=[x<])(?:[fi][0-9]+|[0-9]+)\b|(?<=<)[0-9]+", data):
                    tokens = [data.replace(random.choice([old, *types]), new)]
        data = b"".join(tokens)
    return data


def try_mlir(data: bytes, *, against_llvm: bool = False) -> None:
    context = tosa_lite.new_context(allow_unregistered=True)
    module = read_module(data, None, "fuzz.mlir", context)
    text = tosa_lite.to_text(module, "attr-dict")
    try:
        for form in (
            text,
            tosa_lite.to_text(module, "keyword"),
            tosa_lite.to_text(module, generic=True),
        ):
            again = tosa_lite.parse(form.encode("utf-8", "surrogateescape"), context=context)
            assert tosa_lite.to_text(again, "attr-dict") == text, (
                "it prints differently the second time"
            )
    except tosa_lite.Error as error:
        raise AssertionError(f"what we print cannot be read back: {error}") from None
    if against_llvm and not _LLVM_MISREADS.search(data) and (theirs := _llvms_reading(data)):
        assert _llvms_reading(text.encode("utf-8", "surrogateescape")) in (theirs, None), (
            "LLVM reads it otherwise"
        )
    tosa_lite.optimize(module, "canonicalize,cse,decompose")
    serialize(module, "dot", None)
    tosa_lite.optimize(module, "target=tosa")


def _llvms_reading(data: bytes) -> bytes | None:
    command = [llvm_binary(), "--allow-unregistered-dialect", "--mlir-print-local-scope"]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    return done.stdout if done.returncode == 0 else None


def tosa_seeds() -> list[bytes]:
    seeds = []
    for text in mlir_seeds()[::8]:
        try:
            seeds.append(b"".join(serialize(tosa_lite.parse(text), "tosa", None)[""]))
        except tosa_lite.Error:
            continue
    return seeds


def mutated_bytes(data: bytes, random: Random) -> bytes:
    changed = bytearray(data)
    for _ in range(random.choice([1, 1, 2, 8])):
        changed[random.randrange(len(changed))] = random.choice([0, 1, 255, random.randrange(256)])
    return bytes(changed[: random.randrange(len(changed))] if random.random() < 0.1 else changed)


def try_binary(suffix: str, passes: str) -> Callable[[bytes], None]:
    def attempt(data: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"fuzz.{suffix}")).write_bytes(data)
            module = tosa_lite.load(path)
            tosa_lite.to_text(module)
            tosa_lite.optimize(module, passes)
            tosa_lite.save(module, path)

    return attempt


def finds(
    seeds: Sequence[bytes],
    mutate: Callable[[bytes, Random], bytes],
    attempt: Callable[[bytes], None],
    seed: int,
) -> Iterator[tuple[bytes, str | None]]:
    """Endless: each input, with what went wrong on it."""
    for index in count():
        random = Random(f"{seed}:{index}")
        data = mutate(random.choice(seeds), random)
        try:
            attempt(data)
        except tosa_lite.Error as error:
            yield data, None if str(error) else "an error without a message"
        except Exception:
            yield data, traceback.format_exc()
        else:
            yield data, None


def _hang(*_: object) -> None:
    raise TimeoutError(f"no outcome after {HANG_SECONDS} s of CPU time")


def _last_frame(problem: str) -> str | None:
    """Finds whose tracebacks end in one place count as one."""
    frames = re.findall(r'File ".*", line \d+', problem)
    return frames[-1] if frames else None


def main() -> int:
    parser = argparse.ArgumentParser("tools/fuzz", description=__doc__)
    parser.add_argument("reader", choices=["mlir", "onnx", "tosa"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    seeds, mutate, attempt = {
        "mlir": (mlir_seeds, mutated_text, lambda data: try_mlir(data, against_llvm=True)),
        "onnx": (
            onnx_mutations.seeds,
            onnx_mutations.mutated,
            try_binary("onnx", "decompose,canonicalize"),
        ),
        "tosa": (tosa_seeds, mutated_bytes, try_binary("tosa", "canonicalize")),
    }[options.reader]
    signal.signal(signal.SIGVTALRM, _hang)
    end, seen, tried = time.monotonic() + 60 * options.minutes, set(), 0
    for data, problem in finds(list(seeds()), mutate, attempt, options.seed):
        tried += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        if problem and (place := _last_frame(problem)) not in seen:
            seen.add(place)
            with tempfile.NamedTemporaryFile(
                prefix="find-", suffix=f".{options.reader}", delete=False
            ) as kept:
                kept.write(data)
            print(f"{kept.name}\n{problem}", flush=True)
        if time.monotonic() > end:
            break
    print(f"{tried} inputs, {len(seen)} finds")
    return int(bool(seen))


if __name__ == "__main__":
    sys.exit(main())
