#include "kilnsight/features/cell_texture.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "descriptors/texture/planar.hpp"
#include "part/part_area.hpp"

namespace kilnsight::features {
namespace {

// The neighbourhoods over which a cell's measures are averaged.
struct Context {
  int reach;
  bool wide_only;
  const char* suffix;
  const char* words;
};

const Context kContexts[] = {
    {0, false, "", ""},
    {1, false, ".near", ", nearby"},
    {4, true, ".around", ", all around"},
};

const CellFeature kPlaceFeatures[] = {
    {"side_edge", "nearness to the left or right edge"},
    {"end_edge", "nearness to the top or bottom edge"},
};

int measures_in(const Context& context, const MeasureSet& set) { return context.wide_only ? set.wide : set.size(); }

kernels::MeasureGrid grid_of(const cv::Mat& measures, cv::Size cells, const CellLayout& layout) {
  return {measures.ptr<std::int16_t>(), cells.height, cells.width, layout.measures().depth, measures.cols};
}

cv::Range joined(cv::Range a, cv::Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.start, b.start), std::max(a.end, b.end)};
}

float nearness(int position, cv::Range span) {
  const int distance = std::max(0, std::min(position - span.start, span.end - 1 - position));
  return 2 / (2 + static_cast<float>(distance));
}

std::vector<std::int16_t> median_cell(const cv::Mat& measures, std::span<const cv::Range> rows, int depth) {
  constexpr int kMostSamples = 1024;
  const int spacing = 1 + static_cast<int>(measures.total() / depth) / kMostSamples;
  std::vector<const std::int16_t*> sample;
  for (int row = 0; row < measures.rows; ++row) {
    // Staggered, so that no column is favoured.
    for (int column = rows[row].start + row * 7 % spacing; column < rows[row].end; column += spacing) {
      sample.push_back(measures.ptr<std::int16_t>(row) + column * depth);
    }
  }
  std::vector<std::int16_t> median(depth);
  if (!sample.empty()) kernels::medians(sample, depth, median.data());
  return median;
}

}  // namespace

CellLayout::CellLayout(const std::vector<std::string>& stages, bool colour)
    : measures_(std::make_shared<MeasureSet>(select_measures(stages, colour))) {
  for (const Context& context : kContexts) {
    for (const CellFeature& measure : std::span(measures_->names).first(measures_in(context, *measures_))) {
      features_.push_back({measure.name + context.suffix, measure.meaning + context.words});
    }
  }
  features_.insert(features_.end(), std::begin(kPlaceFeatures), std::end(kPlaceFeatures));
}

int CellLayout::stride() const { return static_cast<int>(cv::alignSize(size() + kernels::kLanes, kernels::kLanes)); }

int CellLayout::own_size() const { return measures_->size(); }

int CellLayout::signature_size() const { return measures_->depth; }

CellTexture::CellTexture(const cv::Mat& frame, const Capture& capture, const CellLayout& layout) : layout_(layout) {
  const MeasureSet& set = layout.measures();
  const cv::Size grid = cell_grid(frame.size());
  const std::vector<cv::Range> spans = part_spans(capture.outline, frame.size());

  row_spans_.assign(grid.height, {0, 0});
  for (int y = 0; y < frame.rows; ++y) {
    cv::Range& cells = row_spans_[y / kCellSize];
    cells = joined(cells, {spans[y].start / kCellSize, cv::divUp(spans[y].end, kCellSize)});
  }
  inside_ = cv::Mat::zeros(grid, CV_8U);
  column_spans_.assign(grid.width, {grid.height, 0});
  for (int row = 0; row < grid.height; ++row) {
    std::fill_n(inside_.ptr(row) + row_spans_[row].start, row_spans_[row].size(), 255);
    for (cv::Range& rows : std::span(column_spans_).subspan(row_spans_[row].start, row_spans_[row].size())) {
      rows = {std::min(rows.start, row), row + 1};
    }
  }

  MeasuredCells cells(set, grid);
  measure_planes(frame, spans, measure_pyramid(frame, capture, spans, cells), cells);
  measures_ = std::move(cells).by_cell();

  const std::vector<std::int16_t> median = median_cell(measures_, row_spans_, set.depth);
  for (const std::int16_t value : median) medians_.push_back(value / kernels::kFixedPoint);
  // Windows that reach past the outline see ordinary surface there.
  tbb::parallel_for(tbb::blocked_range<int>(0, grid.height, 64), [&](const tbb::blocked_range<int>& rows) {
    for (int row = rows.begin(); row < rows.end(); ++row) {
      const auto fill = [&](int first, int last) {
        for (int column = first; column < last; ++column)
          std::ranges::copy(median, measures_.ptr<std::int16_t>(row) + column * set.depth);
      };
      fill(0, row_spans_[row].start);
      fill(row_spans_[row].end, grid.width);
    }
  });
}

void CellTexture::describe_own(int row, cv::Range columns, float* features) const {
  kernels::window_means(grid_of(measures_, inside_.size(), layout_), 0, row, columns.start, columns.end,
                        layout_.own_size(), medians_.data(), features, layout_.stride());
}

void CellTexture::describe(int row, cv::Range columns, float* features) const {
  const MeasureSet& set = layout_.measures();
  const kernels::MeasureGrid grid = grid_of(measures_, inside_.size(), layout_);
  const int stride = layout_.stride();
  for (const Context& context : kContexts) {
    const int count = measures_in(context, set);
    kernels::window_means(grid, context.reach, row, columns.start, columns.end, count, medians_.data(), features,
                          stride);
    features += count;
  }
  for (int column = columns.start; column < columns.end; ++column, features += stride) {
    features[0] = nearness(column, row_spans_[row]);
    features[1] = nearness(row, column_spans_[column]);
  }
}

}  // namespace kilnsight::features
