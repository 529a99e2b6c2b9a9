"""Scales in `!quant.uniform` types: the casts, the groups that they make, and the way back."""
