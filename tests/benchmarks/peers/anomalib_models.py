"""Trains anomalib's PaDiM or PatchCore on ResNet-18, with anomalib's defaults but for PatchCore's coreset."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from anomalib.models.components.dimensionality_reduction import SparseRandomProjection
from anomalib.models.image.padim.torch_model import PadimModel
from anomalib.models.image.patchcore.torch_model import PatchcoreModel
from numpy.typing import NDArray
from torch import Tensor

BACKBONE = "resnet18.a1_in1k"
PADIM_FEATURES = 100
# anomalib's default is 0.1, which takes hours for each fold on a CPU.
CORESET_RATIO = 0.01
CORESET_CANDIDATES = 2048


class Scorer(torch.nn.Module):  # type: ignore[misc]  # PyTorch is not installed where types are checked.
    """A batch of 8-bit RGB images to their anomaly scores."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    @staticmethod
    def normalise(pixels: Tensor) -> Tensor:
        mean, spread = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
        return ((pixels.float() / 255 - mean) / spread).permute(0, 3, 1, 2)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model(self.normalise(pixels)).pred_score


def farthest_points(points: Tensor, count: int) -> list[int]:
    """The greedy choice of anomalib's KCenterGreedy, with one pass over all points for many choices instead of each."""
    chosen: list[int] = []
    fresh = [0]
    gaps = torch.full((len(points),), torch.inf)
    while len(chosen := chosen + fresh) < count:
        centres = points[fresh]
        gaps = gaps.minimum(torch.cat([torch.cdist(block, centres).amin(1) for block in points.split(4096)]))
        candidate_gaps, indices = gaps.topk(min(CORESET_CANDIDATES, len(points)))
        candidates = points[indices]
        # Gaps only shrink, so a candidate whose gap is above this is the farthest of all points.
        others_at_most = float(candidate_gaps[-1])
        fresh = []
        while not fresh or candidate_gaps.max() > others_at_most:
            best = candidate_gaps.argmax()
            fresh.append(int(indices[best]))
            candidate_gaps = candidate_gaps.minimum((candidates - candidates[best]).norm(dim=1))
    return chosen[:count]


def fit(peer: str, batches: Iterable[NDArray[np.uint8]]) -> Scorer:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    if peer == "padim":
        model = PadimModel(BACKBONE, n_features=PADIM_FEATURES)
    else:
        model = PatchcoreModel(("layer2", "layer3"), BACKBONE)
    for pixels in batches:
        model(Scorer.normalise(torch.from_numpy(pixels)))
    if peer == "padim":
        model.fit()
    else:
        patches = torch.vstack(model.embedding_store)
        model.embedding_store.clear()
        projected = SparseRandomProjection(eps=0.9).fit(patches).transform(patches)
        model.memory_bank = patches[farthest_points(projected, int(CORESET_RATIO * len(patches)))]
    scorer = Scorer(model)
    scorer.eval()
    return scorer


def export(scorer: Scorer, shape: tuple[int, ...], file: Path) -> None:
    torch.onnx.export(scorer, (torch.zeros(shape, dtype=torch.uint8),), file, external_data=False, verbose=False)
