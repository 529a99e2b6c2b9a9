"""Convolutions. Channels are last, and weights are [OC, *kernel, IC / groups]."""
