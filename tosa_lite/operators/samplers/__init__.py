"""Operators that read an image between its pixels. Channels are last."""
