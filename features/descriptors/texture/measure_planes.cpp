#include "descriptors/texture/measure_planes.hpp"

#include <cmath>
#include <numbers>

namespace kilnsight::features {
namespace {

using kernels::Formula;
using kernels::Summary;

const cv::Point kRight(1, 0);
const cv::Point kDown(0, 1);

// Log2 brightness at every scale; the last has one value for each cell.
using Pyramid = std::array<Plane, kScales>;

Pyramid define_pooled(FilterGraph& graph, MeasurePlanes& measures) {
  const auto read = [](const RowTask& row) { row.surface.read_brightness(row.y, row.out); };
  const auto smooth = [](const RowTask& row) { kernels::smooth(row.in[0], row.count, row.out); };
  Pyramid pyramid{graph.add({{1, 1}, {}, read})};
  for (int scale = 0; scale < kScales; ++scale) {
    const Plane raw = pyramid.at(scale);
    const Plane smoothed = graph.add({graph.spacing(raw), {{raw, {1, 1}}}, smooth});
    const auto pool = [side = kCellSize >> scale](const RowTask& row) {
      kernels::pool_cells(row.in[0], row.in[1], side, row.count, row.out, row.layer_step);
    };
    const Plane pooled = graph.add({kCellSpacing, {{raw}, {smoothed, {1, 1}}}, pool, kernels::kPooledCount});
    for (int measure = 0; measure < kernels::kPooledCount; ++measure)
      measures.at(pooled_measure(scale, measure)) = pooled[measure];
    if (scale + 1 < kScales) pyramid.at(scale + 1) = graph.halve(smoothed, Summary::mean);
  }
  return pyramid;
}

void define_blotches(FilterGraph& graph, Plane shade, MeasurePlanes& measures) {
  const Plane near = graph.box_mean(shade, 3);
  const Plane around = graph.box_mean(near, 7);
  // Lighting changes the shade far more than texture does, so it is kept below the compression's knee.
  measures[kShade] = graph.response(shade, {{.weight = 0.02F}});
  measures[kBlotch16] = graph.difference(shade, near);
  measures[kBlotch32] = graph.difference(near, around);
  measures[kBlotch64] = graph.difference(around, graph.box_mean(around, 15));
  measures[kStepX] = graph.response(near, line_filter({-1, 0, 1}, 2 * kRight), true);
  measures[kStepY] = graph.response(near, line_filter({-1, 0, 1}, 2 * kDown), true);
}

// Grinding marks and printed grain run the length of a part, so a long mean along them leaves only what breaks them.
void define_streaks(FilterGraph& graph, Plane half_cells, cv::Point way, Plane& dark, Plane& bright) {
  SparseFilter less_mean = line_mean(13, 2 * way);
  for (kernels::Tap& tap : less_mean) tap.weight = (tap.x == 0 && tap.y == 0 ? 1 : 0) - tap.weight;
  const Plane residual = graph.response(half_cells, less_mean);
  dark = graph.halve(residual, Summary::darkest);
  bright = graph.halve(residual, Summary::brightest);
}

// How much stronger the creases are along the best direction through a cell than across that direction.
Plane define_line(FilterGraph& graph, Plane crease) {
  constexpr int kDirections = 8;
  std::vector<SparseFilter> filters(kDirections / 2);
  for (int direction = 0; direction < kDirections / 2; ++direction) {
    const double angle = std::numbers::pi * direction / kDirections;
    for (const int radius : {-3, -2, -1, 1, 2, 3}) {
      const cv::Point along(cvRound(radius * std::cos(angle)), cvRound(radius * std::sin(angle)));
      filters[direction].push_back({along.x, along.y, 1.0F / 6});
      filters[direction].push_back({-along.y, along.x, -1.0F / 6});
    }
  }
  return graph.strongest_response(crease, filters, true);
}

// Each kernels::GrainProduct, of the detail in each cell's profile across the grain.
Plane define_grain_products(FilterGraph& graph, Plane pixels, bool vertical) {
  SparseFilter down_cell;
  for (int y = 0; y < kCellSize; ++y) down_cell.push_back({0, y, 1.0F / kCellSize});
  const auto column_means = [series = std::array{kernels::FilterInSeries{down_cell}}](const RowTask& row) {
    kernels::respond(row.in[0], series, false, row.count, row.all_out);
  };
  const auto row_means = [](const RowTask& row) { kernels::means_of_eight(row.in[0][0], row.count, row.out); };
  const Plane profiles = vertical ? graph.add({{1, kCellSize}, {{pixels}}, column_means})
                                  : graph.add({{kCellSize, 1}, {{pixels}}, row_means});
  const SparseFilter less_mean = line_filter({-0.2F, -0.2F, 0.8F, -0.2F, -0.2F}, vertical ? kRight : kDown);
  const Plane detail = graph.strongest_response(profiles, {less_mean}, false, cv::BORDER_REFLECT_101);
  const auto multiply = [=](const RowTask& row) {
    kernels::multiply_profiles(row.in[0], vertical, row.count, row.out, row.layer_step);
  };
  return graph.add({kCellSpacing, {{detail, 2 * (vertical ? kDown : kRight)}}, multiply, kernels::kGrainProducts});
}

// Long lines that cross the grain at nearly a right angle.
std::vector<SparseFilter> seams(cv::Point along, cv::Point across) {
  constexpr int kRadius = 5;
  std::vector<SparseFilter> lines;
  for (const double slope : {-0.3, 0.3, -0.15, 0.15, 0.0}) {
    SparseFilter& line = lines.emplace_back();
    for (int step = -kRadius; step <= kRadius; ++step) {
      const cv::Point place = step * across + cvRound(slope * step) * along;
      line.push_back({place.x, place.y, 1.0F / (2 * kRadius + 1)});
    }
  }
  return lines;
}

// How grinding marks or printed grain run down a part, or across it, and where they break. A reground or unglazed area
// may be no darker or rougher than the rest, but its grain does not continue the rest's.
void define_grain(FilterGraph& graph, const Pyramid& pyramid, bool vertical, MeasurePlanes& measures) {
  // Ratios and correlations are scaled to the size of differences in brightness, for which the compression is made.
  constexpr float kScale = 0.02F;
  const cv::Point along = vertical ? kDown : kRight;
  const cv::Point across = vertical ? kRight : kDown;
  const auto mean = [&](Plane plane, int width) { return graph.response(plane, line_mean(width, across)); };
  const auto step = [&](Plane plane, std::initializer_list<float> weights) {
    return graph.response(plane, line_filter(weights, along));
  };
  const auto logarithm = [&](Plane energy) { return graph.combine(Formula::logarithm, {energy}, kScale); };
  const auto measure = [&](Planar of_vertical) -> Plane& {
    return measures.at(of_vertical + (vertical ? 0 : kGrainRunX - kGrainRunY));
  };
  const Plane products = define_grain_products(graph, pyramid.front(), vertical);

  measure(kGrainRunY) =
      graph.combine(Formula::correlation,
                    {mean(products[kernels::kBeforeBefore], 7), mean(products[kernels::kAfterAfter], 7),
                     mean(products[kernels::kBeforeAfter], 7)},
                    kScale);
  measure(kGrainGapY) = mean(step(measure(kGrainRunY), {0.5, 0, 0, 0, -1, 0, 0, 0, 0.5}), 5);

  const Plane finest =
      graph.combine(Formula::square, {measures[pooled_measure(0, vertical ? kernels::kBendX : kernels::kBendY)]});
  measure(kGrainPurityY) =
      graph.difference(logarithm(mean(products[kernels::kHereHere], 3)), logarithm(mean(finest, 3)));

  const std::vector<SparseFilter> lines = seams(along, across);
  measure(kGrainStepY) =
      graph.strongest_response(step(measure(kGrainPurityY), {-0.5, -0.5, -0.5, 0, 0.5, 0.5, 0.5}), lines, true);
  measure(kGrainBreakY) =
      graph.strongest_response(step(logarithm(products[kernels::kChange]), {-0.5, 0, 1, 0, -0.5}), lines);
  // The outer weights cancel an even slope, such as lighting gives.
  measure(kSeamY) = graph.strongest_response(step(pyramid.back(), {0.5, -1, 0, 1, -0.5}), lines, true);
}

// Each cell's colour, and how far it is from that of the surface around it.
void define_chroma(FilterGraph& graph, MeasurePlanes& measures) {
  const auto read = [](const RowTask& row) {
    const auto count = static_cast<std::size_t>(row.count);
    row.surface.read_chroma(row.y, {row.out, count}, {row.out + row.layer_step, count});
  };
  const Plane chroma = graph.add({kCellSpacing, {}, read, 2});
  const auto departure = [&](Plane plane) { return graph.difference(plane, graph.box_mean(plane, 15)); };
  measures[kRedness] = chroma[0];
  measures[kBlueness] = chroma[1];
  measures[kTint] = graph.combine(Formula::magnitude, {departure(chroma[0]), departure(chroma[1])});
}

}  // namespace

MeasurePlanes define_measures(FilterGraph& graph) {
  MeasurePlanes measures;
  const Pyramid pyramid = define_pooled(graph, measures);
  define_grain(graph, pyramid, true, measures);
  define_grain(graph, pyramid, false, measures);
  define_chroma(graph, measures);
  define_blotches(graph, pyramid.back(), measures);
  const Plane half_cells = pyramid[kScales - 2];
  define_streaks(graph, half_cells, kDown, measures[kDarkInColumn], measures[kBrightInColumn]);
  define_streaks(graph, half_cells, kRight, measures[kDarkInRow], measures[kBrightInRow]);
  measures[kFineDarkLine] = define_line(graph, measures[pooled_measure(0, kernels::kDarkCrease)]);
  measures[kDarkLine] = define_line(graph, measures[pooled_measure(1, kernels::kDarkCrease)]);
  measures[kBrightLine] = define_line(graph, measures[pooled_measure(1, kernels::kBrightCrease)]);
  return measures;
}

}  // namespace kilnsight::features
