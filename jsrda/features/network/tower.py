"""X-CLIP's vision tower: frames → a description of each. The text tower is never read."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import nn
from transformers import XCLIPVisionConfig, XCLIPVisionModel

from jsrda.errors import InputError
from jsrda.features.network.architecture import Architecture
from jsrda.features.network.hardware import best_precision, one_thread
from jsrda.features.network.packing import CAN_PACK, PackedLinear, PackedPatches

# ImageNet's, with which every X-CLIP was trained.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_QUICK_GELU = 1.702


class Tower:
    _units: torch.Tensor  # of the latest pass

    def __init__(
        self, architecture: Architecture, tensors: Path, device: str, precision: torch.dtype | None = None
    ) -> None:
        self._device, self._precision = device, precision or best_precision(device)
        # On a frame's few tokens, plain attention is quicker than the fused kernel.
        config = XCLIPVisionConfig(**asdict(architecture), attn_implementation="eager")
        with torch.device("meta"):  # no memory is spent on random weights
            model = XCLIPVisionModel(config)
        # Older versions of transformers wrap the tower once more.
        self._model = getattr(model, "vision_model", model).eval()
        self._gains = self._use_silu() if architecture.hidden_act == "quick_gelu" else {}
        with one_thread():
            self._load(tensors)
        last_layer = self._model.encoder.layers[-1]
        # Only the class token is read, so the last perceptron skips the patches.
        last_layer.layer_norm2.register_forward_pre_hook(lambda _, given: given[0][:, :1])
        last_layer.mlp.fc2.register_forward_pre_hook(lambda _, given: setattr(self, "_units", given[0][:, 0]))

    def describe(self, pixels: np.ndarray) -> np.ndarray:
        """(frames, height, side, 3) uint8 RGB → (frames, width) float32. No other clip affects it."""
        with one_thread(), torch.inference_mode():
            frames = torch.from_numpy(pixels).to(self._device).permute(0, 3, 1, 2)
            mean, deviation = (255 * torch.tensor(each).to(self._device).view(3, 1, 1) for each in (_MEAN, _DEVIATION))
            scaled = frames.float().sub_(mean).div_(deviation).to(self._precision)
            tokens = self._model(pixel_values=scaled, interpolate_pos_encoding=True)
            units = self._units.float() / (_QUICK_GELU if self._gains else 1)
            return torch.cat([tokens.pooler_output.float(), units], dim=1).cpu().numpy()

    def _use_silu(self) -> dict[str, float]:
        """x·σ(1.702 x) = silu(1.702 x) / 1.702: one pass in place of three, with the factors moved into the weights."""
        gains: dict[str, float] = {}
        for number, layer in enumerate(self._model.encoder.layers):
            layer.mlp.activation_fn = nn.SiLU(inplace=True)
            ours = {"fc1.weight": _QUICK_GELU, "fc1.bias": _QUICK_GELU, "fc2.weight": 1 / _QUICK_GELU}
            gains |= {f"encoder.layers.{number}.mlp.{name}": gain for name, gain in ours.items()}
        return gains

    def _load(self, file: Path) -> None:
        """A module at a time, so that the weights are never held twice."""
        packs = self._device == "cpu" and self._precision == torch.bfloat16 and CAN_PACK
        for path in [path for path, _ in self._model.named_modules()]:
            module = self._model.get_submodule(path)
            for name, wanted in list(module.named_parameters(recurse=False)):
                stored = _read(file, f"vision_model.{path}.{name}", wanted.shape)
                # The product is a copy, so the file is unmapped again before the next tensor.
                weight = (stored.float() * self._gains.get(f"{path}.{name}", 1.0)).to(self._device, self._precision)
                setattr(module, name, nn.Parameter(weight, requires_grad=False))
            if packs and isinstance(module, nn.Linear):
                silu = bool(self._gains) and path.endswith(".fc1")
                self._model.set_submodule(path, PackedLinear(module.weight, module.bias, silu=silu))
                if silu:
                    self._model.set_submodule(path.replace(".fc1", ".activation_fn"), nn.Identity())
            elif packs and isinstance(module, nn.Conv2d):
                self._model.set_submodule(path, PackedPatches(module))
        embeddings = self._model.embeddings
        embeddings.position_ids = torch.arange(embeddings.num_positions, device=self._device)[None]


def _read(file: Path, name: str, shape: torch.Size) -> torch.Tensor:
    """Pages of an open file count as memory, and would add up to a second copy of the weights."""
    try:
        with safe_open(file, "pt") as tensors:
            stored = tensors.get_tensor(name)
    except (SafetensorError, OSError) as error:
        raise InputError(f"{file}: it does not hold X-CLIP's weights ({error}); download it again") from None
    if stored.shape != shape:
        raise InputError(f"{file}: the shape of {name} does not match the model's config")
    return stored
