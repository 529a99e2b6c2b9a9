"""python -m tools.zoo.exporter FOLDER [NAME...]

Writes the photographs, each NAME.onnx, and NAME.npz with its inputs and ONNX Runtime's outputs.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import skimage.data
import torch
from torch import Tensor, nn

from tools.zoo.exporter import published, small_networks
from tools.zoo.exporter.recipe import Example

RECIPES: dict[str, Callable[[], Example]] = {
    "resnet18_trained": partial(published.from_timm, "resnet18.a1_in1k", pretrained=True),
    "mobilenet_v2": partial(published.from_torchvision, "mobilenet_v2"),
    "mobilenet_v3_small": partial(published.from_torchvision, "mobilenet_v3_small"),
    "squeezenet1_1": partial(published.from_torchvision, "squeezenet1_1"),
    "convnext_atto": partial(published.from_timm, "convnext_atto"),
    "deit_tiny_patch16_224": partial(published.from_timm, "deit_tiny_patch16_224"),
    "poolformer_s12": partial(published.from_timm, "poolformer_s12"),
    "deeplabv3": published.deeplabv3,
    "segnet": small_networks.segnet,
    "pspnet": small_networks.pspnet,
    "espcn": small_networks.espcn,
    "ds_cnn_keywords": small_networks.ds_cnn_keywords,
    "crnn_lstm": small_networks.crnn_lstm,
    "spatial_transformer": small_networks.spatial_transformer,
    "deformable_conv": small_networks.deformable_conv,
    "point_pillars": small_networks.point_pillars,
    "ssdlite": published.ssdlite,
    "faster_rcnn": published.faster_rcnn,
    "roi_align_head": small_networks.roi_align_head,
    "yolov8n": partial(published.yolo, "yolov8n", end_to_end=False),
    "yolov10n": partial(published.yolo, "yolov10n", end_to_end=True),
    "detr": published.detr,
    "rt_detr": published.rt_detr,
    "whisper_encoder_trained": published.whisper_encoder,
    "minilm_trained": published.minilm,
    "llama_tiny": published.llama_tiny,
}

_SEED = 8731
_TRACED_OPSET = 17
_TOO_FEW_FOR_STATISTICS = 8  # values in a channel

_CROP = 224
_CROPS_FOR_EACH_USE = 32
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_SPREAD = (0.229, 0.224, 0.225)


def _fit_batch_norms(example: Example) -> None:
    """Gives each the statistics of its input, so that values neither die nor blow up."""

    def learn_from_this_batch(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        norm.train(inputs[0][:, 0].numel() > _TOO_FEW_FOR_STATISTICS)

    hooks = []
    for layer in example.model.eval().modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            hooks.append(layer.register_forward_pre_hook(learn_from_this_batch))
    example.model(*example.inputs)
    for hook in hooks:
        hook.remove()


@torch.no_grad()
def _write_model(name: str, folder: Path) -> None:
    torch.manual_seed(_SEED)
    example = RECIPES[name]()
    if not example.pretrained:
        _fit_batch_norms(example)
    path = folder / f"{name}.onnx"
    export = partial(torch.onnx.export, example.model.eval(), example.inputs, path)
    if example.traced:
        export(dynamo=False, opset_version=_TRACED_OPSET)
    else:
        export(external_data=False, verbose=False)

    session = onnxruntime.InferenceSession(path)
    inputs = [tensor.numpy() for tensor in example.inputs]
    outputs = session.run(None, {value.name: x for value, x in zip(session.get_inputs(), inputs)})
    arrays = {f"in{index}": array for index, array in enumerate(inputs)}
    arrays |= {f"out{index}": array for index, array in enumerate(outputs)}
    np.savez(path.with_suffix(".npz"), **arrays)


def _write_photographs(folder: Path) -> None:
    random, source = np.random.default_rng(_SEED), skimage.data
    photographs = source.astronaut(), source.coffee(), source.chelsea(), source.rocket()
    for use in ("calibrate", "test"):
        crops = []
        for index in range(_CROPS_FOR_EACH_USE):
            pixels = photographs[index % len(photographs)]
            top, left = (random.integers(size - _CROP) for size in pixels.shape[:2])
            crop = pixels[top : top + _CROP, left : left + _CROP] / np.iinfo(np.uint8).max
            crops.append((crop - _IMAGENET_MEAN) / _IMAGENET_SPREAD)
        np.save(folder / f"photos_{use}.npy", np.array(crops, np.float32).transpose(0, 3, 1, 2))


def _write_whole(write: Callable[[Path], None], folder: Path) -> None:
    """The cache takes a model's .npz as the sign that it is complete, so that comes last."""
    with TemporaryDirectory(dir=folder) as scratch:
        write(Path(scratch))
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.suffix == ".npz"):
            path.replace(folder / path.name)


def _main(folder: Path, names: list[str]) -> None:
    warnings.simplefilter("ignore")  # the tracer warns of each Python value that it freezes
    folder.mkdir(parents=True, exist_ok=True)
    _write_whole(_write_photographs, folder)
    for name in names:
        _write_whole(partial(_write_model, name), folder)
        print(f"zoo: exported {name}", flush=True)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2:])
