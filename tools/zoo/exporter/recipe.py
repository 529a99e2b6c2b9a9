"""What a recipe gives to be exported."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class Example(NamedTuple):
    model: nn.Module
    inputs: tuple[Tensor, ...]
    pretrained: bool = False
    traced: bool = False  # by the TorchScript exporter, as users do where torch.export fails


class Selecting(nn.Module):
    """A model with only some of its outputs, as plain tensors."""

    def __init__(self, model: nn.Module, select: Callable[[Any], Any]) -> None:
        super().__init__()
        self.model, self.select = model, select

    def forward(self, *inputs: Tensor) -> Any:
        return self.select(self.model(*inputs))


def image(size: int) -> tuple[Tensor]:
    return (torch.rand(1, 3, size, size),)
