"""`--target=ethos-u55`, `ethos-u65` and `ethos-u85`: integer TOSA that Vela compiles whole."""
