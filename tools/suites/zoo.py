"""Takes the zoo's models through each target, and compares the results with ONNX Runtime's.

The error is the largest difference as a share of the output's largest magnitude, or for integers
the share that differ. Ops leave out constants. "on CPU" counts the nodes that the provider left.
CPU seconds are those of the whole tosa-lite-opt process. Only --compare can fail the command.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from tools.zoo import NAMES, VARIANTS, cache, rows
from tools.zoo.measuring import measure
from tools.zoo.rows import Row
from tools.zoo.targets import TARGETS
from tools.zoo.trial import Settings


def _saved_table(path: str) -> list[Row]:
    try:
        return rows.load(Path(path))
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise argparse.ArgumentTypeError(f"cannot read a table from {path}: {error}") from None


def _command(text: str) -> list[str]:
    program, *words = shlex.split(text)
    if (found := shutil.which(program)) is None:
        raise argparse.ArgumentTypeError(f"there is no command '{program}'")
    return [str(Path(found).absolute()), *words]


def _arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/conformance zoo", description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help="%(choices)s")
    add("--targets", nargs="+", choices=TARGETS, default=list(TARGETS))
    add("--variants", nargs="+", choices=VARIANTS, help="by default each target's own")
    add("--compile-only", action="store_true", help="run nothing")
    add("--arm", action="store_true", help="run TOSA on Arm's model, not on our evaluator")
    add("--timeout", type=float, default=Settings.timeout, metavar="SECONDS", help="for each row")
    add("--opt", type=_command, default="tosa-lite-opt", metavar="COMMAND", help="the compiler")
    add("--save", type=Path, metavar="FILE", help="write the table as JSON")
    add("--compare", type=_saved_table, metavar="FILE", help="fail if a row is worse than FILE's")
    return parser


def _compare(table: Sequence[Row], saved: Sequence[Row]) -> bool:
    """Prints what is worse, and how the times compare. Returns whether the table holds up."""
    earlier = {row.key: row for row in saved}
    pairs = [(earlier[row.key], row) for row in table if row.key in earlier]
    worse = {row.key: found for old, row in pairs if (found := row.setbacks_since(old))}
    print(f"\n{len(pairs)} rows are in both tables, and {len(worse)} are worse")
    for key, setbacks in worse.items():
        print(f"  {' '.join(key)}: {'; '.join(setbacks)}")
    for target in TARGETS:
        ratios = [
            row.cpu_seconds / old.cpu_seconds
            for old, row in pairs
            if row.target == target and row.cpu_seconds and old.cpu_seconds
        ]
        if ratios:
            mean, most = geometric_mean(ratios), max(ratios)
            print(
                f"{target}: {mean:.2f} times the CPU seconds (geometric mean; at most {most:.2f})"
            )
    return bool(pairs) and not worse


def main(argv: Sequence[str]) -> int:
    options = _arguments().parse_args(argv)
    backend = "arm" if options.arm else "numpy"
    settings = Settings(options.opt, backend, options.compile_only, options.timeout)
    try:
        cache.export(options.models)
    except cache.ZooError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1

    wanted = [
        (name, variant, target)
        for name in options.models
        for variant in VARIANTS
        for target in options.targets
        if variant in (options.variants or TARGETS[target].variants)
        if options.models is not NAMES or name in (TARGETS[target].models or NAMES)
    ]
    table: list[Row] = []
    print(rows.HEADING)
    for key in wanted:
        table.append(measure(*key, settings))
        print(table[-1], flush=True)
        if options.save:  # after each row, so that an interrupted run keeps its work
            rows.save(table, options.save)
    print()
    for target in options.targets:
        counts = Counter(row.result for row in table if row.target == target)
        print(f"{target}: {', '.join(f'{n} {result}' for result, n in counts.most_common())}")
    return int(options.compare is not None and not _compare(table, options.compare))
