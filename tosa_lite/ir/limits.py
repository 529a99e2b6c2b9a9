"""Bounds on input and on what we build, far above what real models need (see docs/limits.md)."""

MAX_NESTING = 64  # regions in regions, and attributes or types in one another
MAX_ALIAS_BYTES = 1 << 27  # of the text that aliases add to a file when they are written out
MAX_BLOCKS = 1024  # in one region: dominance takes quadratic time
MAX_RANK = 32
MAX_SHAPE_LENGTH = 4096  # entries of a !tosa.shape
MAX_ELEMENTS = 1 << 62  # in one tensor type
MAX_FOREIGN_ELEMENTS = 1 << 24  # in a constant that xDSL reads, as it writes a splat out in full
MAX_ARRAY_BYTES = 1 << 31  # in one array that the evaluator builds
MAX_CALL_DEPTH = 100  # calls and regions that are running at once
MAX_LOOP_ITERATIONS = 100_000  # in one run
MAX_INLINED_OPS = 1 << 21  # that inlining makes: calls can double a program at each level
