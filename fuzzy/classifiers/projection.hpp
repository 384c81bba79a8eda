#pragma once

#include "kilnsight/fuzzy/embedding.hpp"
#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {

/// An embedding's second step, for the first `rows` of `units`.
inline void project(const FloatMatrix& units, Eigen::Index rows, const FloatMatrix& projection, FloatMatrix& points) {
  make_room(points, rows, projection.cols());
  multiply({units.data(), rows, units.cols(), units.cols()}, projection.data(), projection.cols(), nullptr, kNoFloor,
           points.data());
}

}  // namespace kilnsight::fuzzy
