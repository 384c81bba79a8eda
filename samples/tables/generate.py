"""Prints firing.csv: made-up firings of 120 tiles in three classes. Humidity has no bearing on the class."""

import random

# Peak temperature, minutes at the peak, and shrinkage in per cent.
MEANS = {"underfired": (1150, 31, 6.1), "sound": (1185, 40, 7.0), "overfired": (1222, 43, 7.7)}


def main() -> None:
    noise = random.Random(1)
    print("tile,peak,soak,shrinkage,humidity,class")
    for number in range(120):
        name = list(MEANS)[number % 3]
        peak, soak, shrinkage = MEANS[name]
        print(f"t{number + 1:03},{noise.gauss(peak, 9):.0f},{noise.gauss(soak, 2.5):.1f},"
              f"{noise.gauss(shrinkage, 0.2):.2f},{noise.gauss(45, 6):.0f},{name}")


if __name__ == "__main__":
    main()
