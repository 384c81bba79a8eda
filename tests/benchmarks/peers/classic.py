"""Times scikit-fuzzy and scikit-image on the problems of kernels.cpp, and prints JSON.

    classic.py cmeans SAMPLES | glcm IMAGE | lbp IMAGE
"""

import json
import sys
import timeit

import numpy as np
import skfuzzy
from PIL import Image
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

CENTRES, DIMENSIONS, ITERATIONS = 32, 24, 20
REPEATS = 3


def cmeans(file: str) -> dict[str, float]:
    samples = np.fromfile(file).reshape(-1, DIMENSIONS)
    start = skfuzzy.cmeans_predict(samples.T, samples[:CENTRES], 2, error=0, maxiter=1)[0]
    began = timeit.default_timer()
    *_, objectives, iterations, _ = skfuzzy.cmeans(samples.T, CENTRES, 2, error=0, maxiter=ITERATIONS, init=start)
    return {"seconds": timeit.default_timer() - began, "iterations_done": iterations, "objective": objectives[-1]}


def texture(stage: str, file: str) -> dict[str, float]:
    grey = np.asarray(Image.open(file).convert("L"))

    def glcm() -> None:
        matrix = graycomatrix(grey // 4, [1, 4], np.arange(4) * np.pi / 4, 64, symmetric=True, normed=True)
        for name in ("contrast", "dissimilarity", "homogeneity", "energy", "correlation", "entropy"):
            graycoprops(matrix, name)

    def lbp() -> None:
        for radius in (1, 3):
            np.bincount(local_binary_pattern(grey, 8, radius, "uniform").astype(np.uint8).ravel())

    return {"seconds": min(timeit.repeat({"glcm": glcm, "lbp": lbp}[stage], number=1, repeat=REPEATS))}


if __name__ == "__main__":
    job, path = sys.argv[1:]
    print(json.dumps(cmeans(path) if job == "cmeans" else texture(job, path)))
