"""Pools that slide a window, and pools that are given their output size. Channels are last."""
