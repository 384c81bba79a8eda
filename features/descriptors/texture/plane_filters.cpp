#include "descriptors/texture/plane_filters.hpp"

#include <algorithm>

namespace kilnsight::features {
namespace {

std::vector<kernels::FilterInSeries> in_series(std::vector<SparseFilter> filters) {
  std::vector<kernels::FilterInSeries> series;
  for (std::span rest(filters); !rest.empty(); rest = rest.subspan(1)) {
    kernels::FilterInSeries& next = series.emplace_back();
    for (const kernels::Tap& tap : rest.front()) {
      const auto has_tap = [&](const SparseFilter& filter) { return std::ranges::count(filter, tap) > 0; };
      (std::ranges::all_of(rest, has_tap) ? next.shared : next.own).push_back(tap);
    }
    for (SparseFilter& filter : rest) {
      for (const kernels::Tap& tap : next.shared) std::erase(filter, tap);
    }
  }
  return series;
}

}  // namespace

SparseFilter line_mean(int count, cv::Point step) {
  SparseFilter filter;
  for (int k = -count / 2; k <= count / 2; ++k)
    filter.push_back({k * step.x, k * step.y, 1.0F / static_cast<float>(count)});
  return filter;
}

SparseFilter line_filter(std::initializer_list<float> weights, cv::Point step) {
  SparseFilter filter;
  for (int k = -static_cast<int>(weights.size()) / 2; const float weight : weights) {
    if (weight != 0) filter.push_back({k * step.x, k * step.y, weight});
    ++k;
  }
  return filter;
}

Plane FilterGraph::strongest_response(Plane plane, const std::vector<SparseFilter>& filters, bool either_sign,
                                      cv::BorderTypes border) {
  cv::Size reach;
  for (const SparseFilter& filter : filters) {
    for (const kernels::Tap& tap : filter)
      reach = {std::max(reach.width, std::abs(tap.x)), std::max(reach.height, std::abs(tap.y))};
  }
  const auto respond = [series = in_series(filters), either_sign](const RowTask& row) {
    kernels::respond(row.in[0], series, either_sign, row.count, row.all_out);
  };
  return add({.spacing = spacing(plane),
              .reads = {{plane, reach}},
              .compute = respond,
              .border = border,
              .takes_several_rows = true});
}

Plane FilterGraph::combine(kernels::Formula formula, std::initializer_list<Plane> planes, float gain) {
  std::vector<Reading> reads;
  for (const Plane plane : planes) reads.push_back({plane});
  return add({spacing(*planes.begin()), reads,
              [=](const RowTask& row) { kernels::combine(formula, row.in, gain, row.count, row.out); }});
}

Plane FilterGraph::halve(Plane plane, kernels::Summary summary) {
  return add({spacing(plane) * 2, {{plane}}, [=](const RowTask& row) {
                kernels::halve(row.in[0], summary, row.count, row.out);
              }});
}

}  // namespace kilnsight::features
