"""X-CLIP as transformers' own loader and forward pass give it, in float32."""

import numpy as np
import torch
from transformers import XCLIPConfig, XCLIPModel

_SMALL = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}


def save_random_model(folder, seed=0, **vision):
    vision = _SMALL | {"image_size": 32, "patch_size": 8, "mit_hidden_size": 16, "mit_intermediate_size": 16} | vision
    config = XCLIPConfig(text_config=_SMALL, vision_config=vision, projection_dim=16, prompt_layers=1)
    torch.manual_seed(seed)
    model = XCLIPModel(config)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):  # they start at 0, which would hide a bias that is left out or scaled wrongly
                parameter.normal_(0, 0.2)
    model.save_pretrained(folder)
    return folder


def plain_descriptions(name, clips, **loading):
    """For clips of (frames, side, side, 3) RGB: each frame's pooled class token, and its last hidden units."""
    tower = XCLIPModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True, **loading).eval().vision_model
    units, found = [], []
    tower.encoder.layers[-1].mlp.activation_fn.register_forward_hook(lambda *call: units.append(call[2][:, 0]))
    for pixels in clips:
        frames = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            given = torch.tensor(frames, dtype=torch.float32).permute(0, 3, 1, 2)
            tokens = tower(pixel_values=given, interpolate_pos_encoding=True).pooler_output
        found.append(np.hstack([tokens.numpy(), units.pop().numpy()]))
    return found
