"""Passes and targets by name, and the text that configures them."""
