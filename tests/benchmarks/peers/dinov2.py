"""Prints PyTorch's seconds for the blocks and frames of kernels.cpp's `backbone`, in each number format."""

import json
import timeit

import torch
import transformers

BLOCKS, FRAMES, SIDE, THREADS = 9, 8, 378, 2

torch.set_num_threads(THREADS)
torch.set_grad_enabled(False)
network = transformers.AutoModel.from_pretrained("facebook/dinov2-small", num_hidden_layers=BLOCKS)
frames = torch.rand(FRAMES, 3, SIDE, SIDE)


def seconds(number: torch.dtype) -> float:
    """Frame by frame or all at once, whichever is faster."""
    converted, batch = network.to(number), frames.to(number)
    return min(min(timeit.repeat(lambda: [converted(some) for some in batch.split(size)], number=1, repeat=3))
               for size in (1, FRAMES))


print(json.dumps({"float32": seconds(torch.float32), "bfloat16": seconds(torch.bfloat16)}))
