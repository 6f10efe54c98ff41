"""A network's shape, read from its config.json without torch."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from jsrda.errors import InputError

_SUPPORTED = "xclip"
_ACTIVATIONS = ("quick_gelu", "gelu")
_LARGEST = 16_384  # of any size; no published model comes near


@dataclass(frozen=True)
class Architecture:
    """X-CLIP's vision tower, with transformers' names and defaults.

    Nothing else in a config reaches transformers, where some keys would fetch code.
    """

    num_frames: int = 8
    image_size: int = 224
    patch_size: int = 32
    hidden_size: int = 768
    intermediate_size: int = 3072
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-5
    hidden_act: str = "quick_gelu"

    @property
    def parts(self) -> dict[str, int]:
        """The widths of a frame's description: its class token, and the last layer's hidden units for that token."""
        return {"token": self.hidden_size, "units": self.intermediate_size}


def read_architecture(file: Path, model: str) -> Architecture:
    try:
        config = json.loads(file.read_bytes())
        kind, vision = config.get("model_type"), dict(config.get("vision_config") or {})
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{file}: it is not a model's config") from None
    if kind != _SUPPORTED:
        raise InputError(f"{model}: its architecture is {kind!r:.40}, and `network` runs only {_SUPPORTED!r} models")
    given = {field.name: vision.get(field.name, field.default) for field in fields(Architecture)}
    for name, value in given.items():
        if not _is_valid(name, value):
            raise InputError(f"{file}: `network` cannot run a model whose {name} is {value!r:.40}")
    architecture = Architecture(**given)
    if architecture.hidden_size % architecture.num_attention_heads or architecture.patch_size > architecture.image_size:
        raise InputError(f"{file}: the model's sizes do not fit together")
    return architecture


def _is_valid(name: str, value: Any) -> bool:
    if name == "hidden_act":
        return value in _ACTIVATIONS
    return type(value) is type(getattr(Architecture, name)) and 0 < value <= _LARGEST
