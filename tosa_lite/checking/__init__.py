"""`--check`: inputs for a program, ways to run it, and the comparison of its results.

`check` and `function_check` drive it. For each function:

1. `original` and `compiled` index it before and after the passes; `traits` says what its ops do.
2. `schedule` chooses trials: `styles` of `inputs` that are fair to ask, and what `coverage` lacks.
3. `reference` runs the original, and `lockstep` matches the compiled function's tensors to that.
4. `stretches` holds each match to the `tolerances`, and `faults` decides which differences count.
5. `on_backend` repeats the comparison on one of the `runners`, and `blame` names the pass.
"""
