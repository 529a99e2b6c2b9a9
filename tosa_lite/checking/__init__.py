"""`--check`: inputs for a program, ways to run it, and the comparison of its results."""
