"""Architectures as torchvision, timm, Ultralytics and Transformers define them."""

from __future__ import annotations

from operator import attrgetter, itemgetter

import timm
import torch
import transformers
from torch import Tensor, nn
from torchvision import models

from tools.zoo.exporter.recipe import Example, Selecting, image

_RANDOM_WEIGHTS = {"weights": None, "weights_backbone": None}
_DETECTED_CLASSES = 4
_LOGITS_AND_BOXES = attrgetter("logits", "pred_boxes")
_HIDDEN_STATES = itemgetter(0)


def from_torchvision(name: str) -> Example:
    return Example(models.get_model(name), image(128))


def from_timm(name: str, *, pretrained: bool = False) -> Example:
    return Example(timm.create_model(name, pretrained=pretrained), image(224), pretrained)


def deeplabv3() -> Example:
    model = models.segmentation.deeplabv3_mobilenet_v3_large(**_RANDOM_WEIGHTS)
    return Example(Selecting(model, lambda outputs: outputs["out"].argmax(dim=1)), image(128))


class _OnOneImage(nn.Module):
    """torchvision's detectors take a list of images, and give a dictionary for each."""

    def __init__(self, detector: nn.Module) -> None:
        super().__init__()
        self.detector = detector

    def forward(self, batch: Tensor) -> tuple[Tensor, ...]:
        (detections,) = self.detector([batch[0]])
        return tuple(detections.values())


def ssdlite() -> Example:
    detector = models.detection.ssdlite320_mobilenet_v3_large(
        **_RANDOM_WEIGHTS, num_classes=_DETECTED_CLASSES, detections_per_img=20
    )
    return Example(_OnOneImage(detector), image(320), traced=True)


def faster_rcnn() -> Example:
    detector = models.detection.fasterrcnn_mobilenet_v3_large_320_fpn(
        **_RANDOM_WEIGHTS, num_classes=_DETECTED_CLASSES
    )
    return Example(_OnOneImage(detector), image(320), traced=True)


def yolo(name: str, *, end_to_end: bool) -> Example:
    """An end-to-end head picks its best boxes itself."""
    from ultralytics.nn.tasks import Detect, DetectionModel  # importing writes a settings file

    # Building YOLOv8 sets this on the class, where it changes how many random numbers YOLOv10
    # draws. Setting it for both keeps the weights the same in any order of export.
    Detect.legacy = True
    model = DetectionModel(f"{name}.yaml", verbose=False)
    head = model.model[-1]
    head.export, head.format = True, "onnx"
    head.end2end, head.max_det = end_to_end, 30
    return Example(model, image(160), traced=True)


def _small_resnet() -> transformers.ResNetConfig:
    return transformers.ResNetConfig(
        layer_type="basic",
        embedding_size=16,
        depths=[1, 1, 1, 1],
        hidden_sizes=[16, 32, 64, 128],
        out_features=["stage2", "stage3", "stage4"],
    )


def detr() -> Example:
    config = transformers.DetrConfig(
        backbone_config=_small_resnet(),
        d_model=64,
        encoder_layers=2,
        encoder_ffn_dim=128,
        decoder_layers=2,
        decoder_ffn_dim=128,
        num_queries=20,
    )
    inputs = image(128)
    return Example(
        Selecting(transformers.DetrForObjectDetection(config), _LOGITS_AND_BOXES), inputs
    )


def rt_detr() -> Example:
    config = transformers.RTDetrConfig(
        backbone_config=_small_resnet(),
        encoder_in_channels=[32, 64, 128],
        decoder_layers=2,
        num_queries=30,
    )
    inputs = image(128)
    model = transformers.RTDetrForObjectDetection(config)
    return Example(Selecting(model, _LOGITS_AND_BOXES), inputs)


def whisper_encoder() -> Example:
    encoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    mel_bands, frames, spread = 80, 3000, 0.3
    spectrogram = torch.randn(1, mel_bands, frames) * spread
    return Example(Selecting(encoder, _HIDDEN_STATES), (spectrogram,), pretrained=True)


def minilm() -> Example:
    model = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    length, unpadded_length, word_ids = 32, 25, (1000, 20000)
    tokens = torch.randint(*word_ids, (1, length))
    mask = (torch.arange(length) < unpadded_length).long()[None]
    return Example(Selecting(model, _HIDDEN_STATES), (tokens, mask), pretrained=True)


def llama_tiny() -> Example:
    config = transformers.LlamaConfig(
        vocab_size=512,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        use_cache=False,
    )
    tokens = torch.randint(0, config.vocab_size, (1, 16))
    model = transformers.LlamaForCausalLM(config)
    return Example(Selecting(model, attrgetter("logits")), (tokens,))
