#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "descriptors/texture/measure_planes.hpp"
#include "kilnsight/features/outline.hpp"

namespace kilnsight::features {
namespace {

struct NoisyFrame {
  cv::Mat3b pixels;
  std::vector<cv::Range> spans;

  explicit NoisyFrame(cv::Size size) : pixels(size), spans(part_spans({}, size)) {
    cv::RNG(size.area()).fill(pixels, cv::RNG::UNIFORM, 60, 200);
  }
  Surface surface() const { return {pixels, {.exposure = {.brightness = 0.5}}, spans}; }
};

// Rows before `first_row` stay zero.
cv::Mat1f whole_plane(const PlaneGraph& graph, Plane plane, const Surface& surface, int first_row = 0) {
  cv::Mat1f values = cv::Mat1f::zeros(cell_grid(surface.size(), kCellSpacing));
  PlaneStream stream(graph, surface, first_row);
  for (cv::Range gained(0, 0); gained.end < values.rows;) {
    gained = stream.advance() - graph.lag(plane);
    for (int y = std::max(gained.start, first_row); y < std::min(gained.end, values.rows); ++y)
      std::copy_n(stream.row(plane, y), values.cols, values[y]);
  }
  return values;
}

TEST(PlaneStream, FiltersAsOpenCvDoesWholePlanes) {
  for (const cv::Size size : {cv::Size(8, 8), cv::Size(24, 400), cv::Size(1200, 40)}) {
    FilterGraph graph;
    Plane plane = graph.add({{1, 1}, {}, [](const RowTask& row) { row.surface.read_brightness(row.y, row.out); }});
    for (int scale = 0; scale < 3; ++scale) plane = graph.halve(graph.box_mean(plane, 3), kernels::Summary::mean);
    plane = graph.difference(plane, graph.box_mean(plane, 15));
    graph.want(plane);

    const NoisyFrame frame(size);
    cv::Mat1f expected(size.height, size.width + kernels::kLanes);
    for (int y = 0; y < size.height; ++y) frame.surface().read_brightness(y, expected[y]);
    expected = expected.colRange(0, size.width).clone();
    const auto mean = [](const cv::Mat& values, int side) {
      cv::Mat blurred;
      cv::blur(values, blurred, {side, side}, {-1, -1}, cv::BORDER_REFLECT);
      return blurred;
    };
    for (int scale = 0; scale < 3; ++scale) cv::resize(mean(expected, 3), expected, {}, 0.5, 0.5, cv::INTER_AREA);
    EXPECT_LT(cv::norm(whole_plane(graph, plane, frame.surface()), expected - mean(expected, 15), cv::NORM_INF), 1e-5)
        << size;
  }
}

TEST(PlaneStream, GivesTheSameRowsWhereverItStartsAndWhateverElseIsWanted) {
  const NoisyFrame frame({75, 401});
  FilterGraph everything;
  const MeasurePlanes planes = define_measures(everything);
  for (const Plane plane : planes) everything.want(plane);
  for (int measure = kShade - 1; measure < kMeasureCount; ++measure) {
    FilterGraph alone;
    alone.want(define_measures(alone).at(measure));
    const cv::Mat1f expected = whole_plane(alone, planes.at(measure), frame.surface());
    ASSERT_GT(cv::norm(expected), 0);
    for (const int first : {0, 3, 20, expected.rows - 2}) {
      const cv::Mat1f later = whole_plane(everything, planes.at(measure), frame.surface(), first);
      EXPECT_EQ(cv::norm(later.rowRange(first, later.rows), expected.rowRange(first, later.rows)), 0)
          << measure << " from " << first;
    }
  }
}

}  // namespace
}  // namespace kilnsight::features
