"""Writes dinov2.json: what the `transformers` package computes for the window of backbone_test.cpp."""

import json
from pathlib import Path

import torch
import transformers

BLOCKS = 9
ROWS, COLUMNS = 70, 98
# Of each patch's 384 features, only every this many are kept.
SPACING = 32

y, x, channel = torch.meshgrid(torch.arange(ROWS), torch.arange(COLUMNS), torch.arange(3), indexing="ij")
window = ((x * x + 3 * y * y + x * y + 40 * channel) // 16 % 256) / 255
scaled = (window - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
network = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
with torch.no_grad():
    patches = network(scaled.permute(2, 0, 1)[None], output_hidden_states=True).hidden_states[BLOCKS][0, 1:]
rows = [json.dumps([round(value, 5) for value in patch[::SPACING].tolist()]) for patch in patches]
Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(rows) + "\n]\n")
