"""Small networks in the style of well-known ones, each built around an operator that NPUs lack."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision import ops

from tools.zoo.exporter.recipe import Example, image


def _conv_block(inputs: int, outputs: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, groups=groups)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class _SegNet(nn.Module):
    """Unpools by the indices of its pools."""

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList([_conv_block(3, 16), _conv_block(16, 32)])
        self.decoders = nn.ModuleList([_conv_block(32, 16), _conv_block(16, 4)])

    def forward(self, x: Tensor) -> Tensor:
        indices = []
        for encode in self.encoders:
            x, where = functional.max_pool2d(encode(x), 2, return_indices=True)
            indices.append(where)
        for decode in self.decoders:
            x = decode(functional.max_unpool2d(x, indices.pop(), 2))
        return x


def segnet() -> Example:
    return Example(_SegNet(), image(64))


class _PspNet(nn.Module):
    """A pyramid of adaptive pools, each resized back."""

    BINS = (1, 2, 3, 6)

    def __init__(self, channels: int = 16) -> None:
        super().__init__()
        self.stem = _conv_block(3, channels, stride=2)
        self.head = _conv_block(channels * (1 + len(self.BINS)), 8)

    def forward(self, x: Tensor) -> Tensor:
        features = self.stem(x)
        levels = [features]
        for bins in self.BINS:
            pooled = functional.adaptive_avg_pool2d(features, bins)
            levels.append(functional.interpolate(pooled, features.shape[2:], mode="bilinear"))
        return self.head(torch.cat(levels, dim=1))


def pspnet() -> Example:
    return Example(_PspNet(), image(62))


def espcn() -> Example:
    upscale = 3
    model = nn.Sequential(
        nn.Conv2d(3, 32, 5, padding=2),
        nn.Tanh(),
        nn.Conv2d(32, 3 * upscale**2, 3, padding=1),
        nn.PixelShuffle(upscale),
    )
    return Example(model, image(64))


def ds_cnn_keywords() -> Example:
    channels, separable_blocks, keywords = 64, 4, 12
    model = nn.Sequential(_conv_block(1, channels, stride=2))
    for _ in range(separable_blocks):
        depthwise = _conv_block(channels, channels, groups=channels)
        model.extend([depthwise, nn.Conv2d(channels, channels, 1), nn.ReLU()])
    model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten()])
    model.extend([nn.Linear(channels, keywords), nn.Softmax(dim=1)])
    spectrogram = torch.rand(1, 1, 49, 10)
    return Example(model, (spectrogram,))


class _Crnn(nn.Module):
    """Reads a line of text: a column of the image is a step of the LSTM."""

    def __init__(self, channels: int = 32, hidden: int = 48, characters: int = 37) -> None:
        super().__init__()
        self.stem = _conv_block(1, channels, stride=2)
        self.lstm = nn.LSTM(channels, hidden, num_layers=2, bidirectional=True)
        self.head = nn.Linear(2 * hidden, characters)

    def forward(self, x: Tensor) -> Tensor:
        columns = self.stem(x).mean(dim=2).permute(2, 0, 1)
        states, _ = self.lstm(columns)
        return self.head(states).log_softmax(dim=2)


def crnn_lstm() -> Example:
    return Example(_Crnn(), (torch.rand(1, 1, 16, 48),), traced=True)


class _SpatialTransformer(nn.Module):
    """Warps the image by an affine map that it predicts."""

    WARP_STRENGTH = 0.3

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv_block(3, 8, stride=2)
        self.localize = nn.Linear(8, 2 * 3)
        self.head = _conv_block(3, 8)

    def forward(self, x: Tensor) -> Tensor:
        identity = torch.eye(2, 3)
        warp = self.localize(self.stem(x).mean(dim=(2, 3))).view(-1, 2, 3)
        affine = identity + self.WARP_STRENGTH * warp
        grid = functional.affine_grid(affine, list(x.shape), align_corners=False)
        return self.head(functional.grid_sample(x, grid, align_corners=False))


def spatial_transformer() -> Example:
    return Example(_SpatialTransformer(), image(32))


class _Deformable(nn.Module):
    def __init__(self, channels: int = 8, kernel: int = 3) -> None:
        super().__init__()
        self.stem = _conv_block(3, channels)
        self.offsets = nn.Conv2d(channels, 2 * kernel**2, kernel, padding=1)
        self.convolve = ops.DeformConv2d(channels, channels, kernel, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return self.convolve(self.stem(x), self.offsets(self.stem(x)))


def deformable_conv() -> Example:
    return Example(_Deformable(), image(24))


class _PointPillars(nn.Module):
    """Scatters the features of lidar points onto a grid, keeping each cell's largest."""

    GRID = 128
    CHANNELS = 16

    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Linear(4, self.CHANNELS)
        self.head = _conv_block(self.CHANNELS, 8, stride=2)

    def forward(self, points: Tensor, cells: Tensor) -> Tensor:
        features = self.encode(points)
        empty = torch.zeros(self.GRID**2, self.CHANNELS)
        canvas = empty.scatter_reduce(0, cells[:, None].expand(-1, self.CHANNELS), features, "amax")
        return self.head(canvas.T.reshape(1, self.CHANNELS, self.GRID, self.GRID))


def point_pillars() -> Example:
    model, count = _PointPillars(), 12000
    points, cells = torch.rand(count, 4), torch.randint(0, model.GRID**2, (count,))
    return Example(model, (points, cells))


class _RoiAlignHead(nn.Module):
    BINS = 7

    def __init__(self, channels: int = 16, classes: int = 10) -> None:
        super().__init__()
        self.stem = _conv_block(3, channels, stride=2)
        self.classify = nn.Linear(channels * self.BINS**2, classes)

    def forward(self, x: Tensor, rois: Tensor) -> Tensor:
        pooled = ops.roi_align(
            self.stem(x), rois, self.BINS, spatial_scale=0.5, sampling_ratio=2, aligned=True
        )
        return self.classify(pooled.flatten(1))


def roi_align_head() -> Example:
    size, count, spread = 64, 20, 30
    model, (pixels,) = _RoiAlignHead(), image(size)
    batch = torch.zeros(count, 1)
    top_left = torch.rand(count, 2) * spread
    bottom_right = size // 2 + torch.rand(count, 2) * spread
    return Example(model, (pixels, torch.cat([batch, top_left, bottom_right], dim=1)))
