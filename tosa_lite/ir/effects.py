"""What an op does to the numbers that pass through it. Each op class states its own."""

from enum import IntEnum


class Effect(IntEnum):
    """Ordered by how far a right implementation may stray."""

    MOVES = 0  # copies elements bit for bit
    SELECTS = 1  # picks elements by their order, which quantizing keeps
    EXACT = 2  # computes, and there is one right result
    ROUNDS = 3  # computes each element in a few steps, each rounded
    SUMS = 4  # adds up many terms, in any order
