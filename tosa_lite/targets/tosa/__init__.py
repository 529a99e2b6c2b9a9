"""`--target=tosa`: valid TOSA 1.0 for a profile."""
