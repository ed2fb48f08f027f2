"""The CoMeDi organisers' way to a vector: plain transformers, float32, one use at a time.

It shares no code with wickit's encoder, so it also serves the tests as a reference.
"""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from lightning_app.encoding.pieces import Use

LIMIT = 512


class Organisers:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32).eval()

    @torch.no_grad()
    def encode(self, uses: Sequence[Use]) -> torch.Tensor:
        return torch.stack([self._vector(use) for use in uses])

    def _vector(self, use: Use) -> torch.Tensor:
        pieces = self.tokenizer(use.context, add_special_tokens=False, return_offsets_mapping=True)
        ids = torch.tensor(pieces["input_ids"])
        inside = torch.tensor([a < use.end and b > use.start for a, b in pieces["offset_mapping"]])
        if len(ids) > LIMIT:
            before = (LIMIT - int(inside.sum())) // 2
            left = min(max(int(inside.int().argmax()) - before, 0), len(ids) - LIMIT)
            ids, inside = ids[left : left + LIMIT], inside[left : left + LIMIT]
        return self.model(ids[None]).last_hidden_state[0, inside].mean(dim=0)
