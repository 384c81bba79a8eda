#include "numeric/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace kilnsight::fuzzy {

void check_samples(const Matrix& samples) {
  if (samples.size() == 0) throw std::invalid_argument("there must be at least one sample and one feature");
  const std::span values(samples.data(), samples.size());
  const auto bad = std::ranges::find_if_not(values, [](double value) { return std::abs(value) <= 1e100; });
  if (bad == values.end()) return;
  const auto index = bad - values.begin();
  throw std::invalid_argument(fmt::format("feature {} of sample {} is {}; values must lie between -1e100 and 1e100",
                                          index % samples.cols() + 1, index / samples.cols() + 1, *bad));
}

void check_fuzzifier(double m) {
  if (m > 1 && std::isfinite(m)) return;
  throw std::invalid_argument(fmt::format("the fuzzifier is {}, but must be above 1 (1.5 to 2.5 is usual)", m));
}

void check_features(const Matrix& samples, Eigen::Index expected) {
  if (samples.cols() == expected) return;
  throw std::invalid_argument(fmt::format("the samples have {} features, not {}", samples.cols(), expected));
}

void check_labels(std::span<const int> labels, Eigen::Index samples, Eigen::Index classes) {
  if (std::ssize(labels) != samples) {
    throw std::invalid_argument(fmt::format("there are {} labels for {} samples", labels.size(), samples));
  }
  for (const int label : labels) {
    if (label < 0 || label >= classes) {
      throw std::invalid_argument(fmt::format("label {} is not one of the {} classes", label, classes));
    }
  }
}

}  // namespace kilnsight::fuzzy
