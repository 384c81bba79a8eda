#pragma once

#include <vector>

#include "descriptors/texture/plane_graph.hpp"

namespace kilnsight::features {

/// A filter that reads a few places.
using SparseFilter = std::vector<kernels::Tap>;

/// The mean of `count` places, `step` apart, around the centre.
SparseFilter line_mean(int count, cv::Point step);

/// These weights on places `step` apart, around the centre.
SparseFilter line_filter(std::initializer_list<float> weights, cv::Point step);

/// A graph with the operations that measures are made of. Each adds a plane.
class FilterGraph : public PlaneGraph {
 public:
  /// The greatest response of these filters at each place; in size, if `either_sign`. It is quickest where those that
  /// share the most taps come last.
  Plane strongest_response(Plane plane, const std::vector<SparseFilter>& filters, bool either_sign = false,
                           cv::BorderTypes border = cv::BORDER_REFLECT);
  Plane response(Plane plane, const SparseFilter& filter, bool either_sign = false) {
    return strongest_response(plane, {filter}, either_sign);
  }
  Plane box_mean(Plane plane, int side) {
    return response(response(plane, line_mean(side, {1, 0})), line_mean(side, {0, 1}));
  }

  Plane combine(kernels::Formula formula, std::initializer_list<Plane> planes, float gain = 1);
  Plane difference(Plane one, Plane other) { return combine(kernels::Formula::difference, {one, other}); }

  Plane halve(Plane plane, kernels::Summary summary);
};

}  // namespace kilnsight::features
