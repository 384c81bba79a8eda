#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <stdexcept>
#include <vector>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

struct Blobs {
  Matrix samples;
  std::vector<int> labels;
};

/// `each` Gaussian samples around each centre.
inline Blobs blobs(const Matrix& centres, int each, double sigma, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, sigma);
  Blobs result{Matrix(centres.rows() * each, centres.cols())};
  for (int row = 0; row < result.samples.rows(); ++row) {
    result.labels.push_back(row / each);
    for (int column = 0; column < centres.cols(); ++column) {
      result.samples(row, column) = centres(row / each, column) + noise(random);
    }
  }
  return result;
}

inline Matrix noise(int rows, int columns, unsigned seed = 1) {
  return blobs(Matrix::Zero(1, columns), rows, 1, seed).samples;
}

/// A block of reference/expected.txt.
inline Matrix reference(const std::string& wanted) {
  std::ifstream file(KILNSIGHT_SOURCE_DIR "/tests/fuzzy/reference/expected.txt");
  std::string name;
  for (int rows = 0, columns = 0; file >> name >> rows >> columns;) {
    Matrix block(rows, columns);
    for (Eigen::Index index = 0; index < block.size(); ++index) file >> block.data()[index];
    if (name == wanted) return block;
  }
  throw std::runtime_error("no reference named " + wanted);
}

inline testing::AssertionResult close(const Matrix& actual, const Matrix& expected, double tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shape is " << actual.rows() << " by " << actual.cols();
  }
  for (Eigen::Index index = 0; index < actual.size(); ++index) {
    if (!(std::abs(actual.data()[index] - expected.data()[index]) <= tolerance)) {
      return testing::AssertionFailure() << "value " << index << " is " << actual.data()[index] << ", not "
                                         << expected.data()[index];
    }
  }
  return testing::AssertionSuccess();
}

inline auto refuses(const std::string& words) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words));
}

}  // namespace kilnsight::fuzzy
