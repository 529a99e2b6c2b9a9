"""Builds the zoo's models in PyTorch and exports them. It runs in the zoo's own environment.

Weights and inputs are drawn from one seeded generator, so the order in which a recipe makes its
layers and inputs is part of the model.
"""
