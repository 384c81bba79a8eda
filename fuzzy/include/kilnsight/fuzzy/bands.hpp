#pragma once

namespace kilnsight::fuzzy {

enum class Band { automatic, review, undecided };

/// What to do with a sample, by its highest class membership.
struct Bands {
  double automatic_above = 0.8;
  double undecided_below = 0.6;

  /// NaN is undecided.
  Band of(double highest) const {
    if (highest > automatic_above) return Band::automatic;
    return highest >= undecided_below ? Band::review : Band::undecided;
  }
};

}  // namespace kilnsight::fuzzy
