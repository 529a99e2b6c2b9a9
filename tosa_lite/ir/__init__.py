"""What every dialect is built from: types, constants, op classes, the builder and diagnostics."""
