"""Prints scikit_image.json: scikit-image's values for the texture that image_texture_test.cpp also builds."""

import json

import numpy as np
import skimage
from numpy.typing import NDArray
from skimage.color import rgb2lab
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

ROWS, COLUMNS = 300, 90
PROPERTIES = ["contrast", "dissimilarity", "homogeneity", "energy", "correlation", "entropy"]


def texture(state: int) -> NDArray[np.uint8]:
    """Slanted ramps plus noise from std::minstd_rand."""
    pixels = np.zeros((ROWS, COLUMNS), np.uint8)
    for y, x in np.ndindex(ROWS, COLUMNS):
        state = state * 48271 % 2147483647
        pixels[y, x] = (5 * x + 2 * y) % 128 + state % 128
    return pixels


def main() -> None:
    grey = texture(1)
    values = {}
    for distance in (1, 4):
        matrix = graycomatrix(grey // 4, [distance], np.arange(4) * np.pi / 4, 64, symmetric=True, normed=True)
        for name in PROPERTIES:
            by_direction = graycoprops(matrix, name)
            values[f"glcm_{name}_{distance}px"] = by_direction.mean()
            values[f"glcm_{name}_{distance}px_range"] = np.ptp(by_direction)
    for radius in (1, 3):
        patterns = local_binary_pattern(grey, 8, radius, "uniform")[radius:-radius, radius:-radius]
        values |= {f"lbp_{k}_{radius}px": np.mean(patterns == k) for k in range(10)}
    lab = rgb2lab(np.dstack([texture(3), texture(2), grey // 2]))
    for k, axis in enumerate("lab"):
        values |= {f"colour_{axis}_mean": lab[..., k].mean(), f"colour_{axis}_spread": lab[..., k].std()}
    print(json.dumps({"scikit-image": skimage.__version__, "values": values}, indent=1))


if __name__ == "__main__":
    main()
