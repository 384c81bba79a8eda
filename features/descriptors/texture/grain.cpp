#include "descriptors/texture/planar.hpp"

#include <opencv2/core.hpp>

#include "descriptors/texture/plane_filters.hpp"

// Everything here speaks of vertical grain; horizontal grain is the same, transposed.
namespace kilnsight::features {
namespace {

// Ratios and correlations are scaled to the size of differences in brightness, for which the compression is made.
constexpr double kGrainScale = 0.02;

// Each of kernels::GrainProduct as a plane of cells.
std::array<cv::Mat, kernels::kGrainProducts> grain_products(const cv::Mat& profiles) {
  const int count = profiles.cols / kCellSize;
  const cv::Mat detail =
      response(profiles, {{{-2, 0}, -0.2F}, {{-1, 0}, -0.2F}, {{0, 0}, 0.8F}, {{1, 0}, -0.2F}, {{2, 0}, -0.2F}});
  std::array<cv::Mat, kernels::kGrainProducts> products;
  for (cv::Mat& product : products) product.create(profiles.rows, count, CV_32F);
  cv::Mat1f scratch(kernels::kGrainProducts, profiles.cols + kernels::kSlack, 0.0F);
  for (int row = 0; row < profiles.rows; ++row) {
    std::array<const float*, 5> rows{};
    for (int k = 0; k < 5; ++k)
      rows.at(k) = detail.ptr<float>(cv::borderInterpolate(row + k - 2, profiles.rows, cv::BORDER_REFLECT_101));
    kernels::multiply_profiles(rows, count, scratch[0], scratch.cols);
    for (int k = 0; k < kernels::kGrainProducts; ++k) std::copy_n(scratch[k], count, products.at(k).ptr<float>(row));
  }
  return products;
}

cv::Mat logarithm(const cv::Mat& energy) {
  cv::Mat logs;
  cv::log(energy + 1e-5, logs);
  return logs;
}

// The strongest mean along a long, nearly horizontal line; of either sign, if `either_way`.
cv::Mat along_seams(const cv::Mat& plane, bool either_way) {
  static const std::vector<SparseFilter> filters = [] {
    std::vector<SparseFilter> lines;
    for (const double slope : {-0.3, -0.15, 0.0, 0.15, 0.3}) {
      for (Weight& place : lines.emplace_back(line_mean(11, {1, 0}))) place.offset.y = cvRound(slope * place.offset.x);
    }
    return lines;
  }();
  return strongest_response(plane, filters, either_way);
}

SparseFilter down_column(std::initializer_list<float> weights) {
  SparseFilter filter;
  for (int y = -static_cast<int>(weights.size()) / 2; const float weight : weights) {
    if (weight != 0) filter.push_back({{0, y}, weight});
    ++y;
  }
  return filter;
}

}  // namespace

void measure_grain(const PyramidPlanes& planes, bool vertical, MeasuredCells& cells) {
  if (!cells.set.has(kGrainRunY)) return;
  const auto upright = [&](const cv::Mat& plane) { return vertical ? plane : cv::Mat(plane.t()); };
  const auto put = [&](Planar of_vertical, const cv::Mat& plane) {
    cells.put(of_vertical + (vertical ? 0 : kGrainRunX - kGrainRunY), upright(plane));
  };
  const auto products = grain_products(vertical ? planes.column_profiles : planes.row_profiles);

  cv::Mat norms;
  cv::sqrt((row_mean(products[kernels::kAboveAbove], 7) + 1e-5).mul(row_mean(products[kernels::kBelowBelow], 7) + 1e-5),
           norms);
  const cv::Mat run = row_mean(products[kernels::kAboveBelow], 7).mul(kGrainScale / norms);
  put(kGrainRunY, run);
  put(kGrainGapY, row_mean(response(run, down_column({0.5, 0, 0, 0, -1, 0, 0, 0, 0.5})), 5));

  const cv::Mat bend = upright(vertical ? planes.bend_x : planes.bend_y);
  const cv::Mat purity =
      (logarithm(row_mean(products[kernels::kHereHere], 3)) - logarithm(row_mean(bend.mul(bend), 3))) * kGrainScale;
  put(kGrainPurityY, purity);
  put(kGrainStepY, along_seams(response(purity, down_column({-0.5, -0.5, -0.5, 0, 0.5, 0.5, 0.5})), true));

  const cv::Mat change = logarithm(products[kernels::kChange]) * kGrainScale;
  put(kGrainBreakY, along_seams(response(change, down_column({-0.5, 0, 1, 0, -0.5})), false));
  // The outer weights cancel an even slope, such as lighting gives.
  put(kSeamY, along_seams(response(upright(planes.cells), down_column({0.5, -1, 0, 1, -0.5})), true));
}

}  // namespace kilnsight::features
