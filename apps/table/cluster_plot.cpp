#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include <array>
#include <cmath>
#include <opencv2/core.hpp>

#include "base/text.hpp"
#include "table/clustered_table.hpp"

namespace kilnsight::table {
namespace {

constexpr std::array<std::string_view, 10> kClusterColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                                              "#56b4e9", "#6a3d9a", "#8c564b", "#7f8f00", "#555555"};
constexpr Eigen::Index kMostDots = 5000;

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
  const std::string escaped = kainjow::mustache::html_escape(printable(text));
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

/// Maps values to pixels, with a margin at both ends.
struct PlotAxis {
  PlotAxis(std::string name, const fuzzy::Vector& values, double from, double to, double least_step = 0)
      : title(std::move(name)), first_pixel(from), last_pixel(to) {
    const double range = values.maxCoeff() - values.minCoeff();
    const double size = std::max(values.cwiseAbs().maxCoeff(), 1e-100);
    const double margin = range > 1e-9 * size ? range / 16 : size / 2;
    low = values.minCoeff() - margin;
    high = values.maxCoeff() + margin;
    const double rough = (high - low) / std::abs(to - from) * 70;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double factor = rough < 1.5 * decade ? 1 : rough < 3.5 * decade ? 2 : rough < 7.5 * decade ? 5 : 10;
    step = std::max(least_step, factor * decade);
  }

  double operator()(double value) const { return std::lerp(first_pixel, last_pixel, (value - low) / (high - low)); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto tick = std::llround(std::ceil(low / step)); static_cast<double>(tick) * step <= high; ++tick) {
      values.push_back(static_cast<double>(tick) * step);
    }
    return values;
  }

  std::string title;
  double first_pixel;
  double last_pixel;
  double low = 0;
  double high = 1;
  double step = 1;
};

std::string plot_frame(const PlotAxis& x, const PlotAxis& y, std::string_view heading) {
  std::string svg = svg_text(x.first_pixel, y.last_pixel - 10, "font-weight='bold'", heading);
  for (const double tick : x.ticks()) {
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='#e8e8e8'/>\n", x(tick), y.first_pixel, y.last_pixel);
    svg += svg_text(x(tick), y.first_pixel + 16, "text-anchor='middle'", fmt::format("{:.7g}", tick));
  }
  for (const double tick : y.ticks()) {
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='#e8e8e8'/>\n", x.first_pixel, y(tick), x.last_pixel);
    svg += svg_text(x.first_pixel - 6, y(tick) + 4, "text-anchor='end'", fmt::format("{:.7g}", tick));
  }
  svg += fmt::format("<path d='M{} {}V{}H{}' fill='none' stroke='#777'/>\n", x.first_pixel, y.last_pixel, y.first_pixel,
                     x.last_pixel);
  svg += svg_text((x.first_pixel + x.last_pixel) / 2, y.first_pixel + 36, "text-anchor='middle'", x.title);
  return svg + svg_text(-(y.first_pixel + y.last_pixel) / 2, x.first_pixel - 56,
                        "text-anchor='middle' transform='rotate(-90)'", y.title);
}

/// The samples and then the centres, in two columns.
struct PlotPlane {
  fuzzy::Matrix points;
  Names titles;
};

PlotPlane plane_of(const ClusteredTable& found) {
  const Eigen::Index count = found.samples.rows();
  const bool projected = found.samples.cols() > 2;
  fuzzy::Matrix all(count + found.clustering.centres.rows(), found.samples.cols());
  all << (projected ? found.samples : found.table.values), (projected ? found.clustering.centres : found.centres);
  if (all.cols() == 2) return {all, found.table.features};

  PlotPlane plane{.points = fuzzy::Matrix::Ones(all.rows(), 2)};
  if (!projected) {
    plane.points.col(0) = all;
    plane.points.col(1).head(count) = found.normalised.rowwise().maxCoeff();
    plane.titles = {found.table.features[0], "highest membership"};
    return plane;
  }
  const cv::Mat rows(static_cast<int>(all.rows()), static_cast<int>(all.cols()), CV_64F, all.data());
  const cv::Mat flat = cv::PCA(rows, cv::noArray(), cv::PCA::DATA_AS_ROW, 2).project(rows);
  plane.points = Eigen::Map<const fuzzy::Matrix>(flat.ptr<double>(), all.rows(), 2);
  plane.titles = {"first principal axis", "second principal axis"};
  return plane;
}

std::string scatter_panel(const ClusteredTable& found) {
  const auto [points, titles] = plane_of(found);
  const PlotAxis x(titles[0], points.col(0), 80, 600);
  const PlotAxis y(titles[1], points.col(1), 500, 50);
  std::string svg = plot_frame(x, y, found.title());
  const auto circle = [&, &places = points](Eigen::Index row, const std::string& attributes) {
    svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' {}/>\n", x(places(row, 0)), y(places(row, 1)), attributes);
  };
  const auto colour = [](Eigen::Index cluster) { return kClusterColours[cluster % kClusterColours.size()]; };

  const Eigen::Index count = found.samples.rows();
  const auto dot = [&](Eigen::Index row) {
    const double opacity = 0.15 + 0.85 * std::pow(found.normalised(row, found.labels[row]), 2);
    circle(row, fmt::format("r='3' fill='{}' fill-opacity='{:.2f}'", colour(found.labels[row]), opacity));
  };
  for (Eigen::Index row = 0; row < count; row += (count - 1) / kMostDots + 1) dot(row);
  for (Eigen::Index index = 0; index < std::min(std::ssize(found.outliers), kMostDots / 10); ++index) {
    if (count > kMostDots) dot(found.outliers[index]);
    circle(found.outliers[index], "r='6' fill='none' stroke='#222'");
  }
  for (Eigen::Index row = count; row < points.rows(); ++row) {
    circle(row, fmt::format("r='10' fill='white' stroke='{}' stroke-width='3'", colour(row - count)));
    svg += svg_text(x(points(row, 0)), y(points(row, 1)) + 4, "text-anchor='middle' font-weight='bold'",
                    std::to_string(row - count + 1));
  }
  return svg + svg_text(80, 564, "fill='#555'",
                        "Numbers mark centres, and rings outliers. A paler dot has a lower membership, which is a "
                        "degree, not a probability.");
}

std::string validity_panel(const ClusteredTable& found, double fuzzy::Validity::*index, std::string_view heading,
                           double top, bool logarithmic) {
  std::vector<double> pairs;
  for (const fuzzy::Validity& point : found.choice.curve) {
    const double value = logarithmic ? std::log10(point.*index) : point.*index;
    if (std::isfinite(value)) pairs.insert(pairs.end(), {static_cast<double>(point.clusters), value});
  }
  if (pairs.empty()) return svg_text(700, top, "fill='#555'", "Too few distinct samples for a validity curve.");
  const fuzzy::Matrix points = Eigen::Map<const fuzzy::Matrix>(pairs.data(), std::ssize(pairs) / 2, 2);
  const PlotAxis x("clusters (FCM at m = 1.5)", points.col(0), 700, 1000, 1);
  const PlotAxis y(logarithmic ? "log10 of the index" : "", points.col(1), top + 180, top);
  std::string line;
  std::string marks;
  for (const auto point : points.rowwise()) {
    line += fmt::format("{:.1f},{:.1f} ", x(point[0]), y(point[1]));
    const bool used = point[0] == static_cast<double>(found.clustering.centres.rows());
    marks += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='{}'/>\n", x(point[0]), y(point[1]), used ? 6 : 3,
                         kClusterColours[used ? 1 : 0]);
  }
  return plot_frame(x, y, heading) +
         fmt::format("<polyline points='{}' fill='none' stroke='{}'/>\n", line, kClusterColours[0]) + marks;
}

}  // namespace

std::string cluster_svg(const ClusteredTable& found) {
  return "<svg xmlns='http://www.w3.org/2000/svg' width='1030' height='580' viewBox='0 0 1030 580' "
         "font-family='sans-serif' font-size='12' fill='#222'>\n<rect width='1030' height='580' fill='white'/>\n" +
         scatter_panel(found) +
         validity_panel(found, &fuzzy::Validity::xie_beni, "Xie-Beni index: lower is better", 50, true) +
         validity_panel(found, &fuzzy::Validity::partition_coefficient, "Partition coefficient: higher is better", 320,
                        false) +
         "</svg>\n";
}

}  // namespace kilnsight::table
