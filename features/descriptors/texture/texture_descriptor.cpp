#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "descriptors/texture/cell_gauge.hpp"
#include "kilnsight/features/outline.hpp"

namespace kilnsight::features {
namespace {

// The neighbourhoods over which a cell's measures are averaged.
struct Context {
  int radius;
  bool wide_only;
  const char* suffix;
  const char* words;
};

const Context kContexts[] = {
    {0, false, "", ""},
    {1, false, ".near", ", nearby"},
    {4, true, ".around", ", all around"},
};

const Feature kPlaceFeatures[] = {
    {"side_edge", "nearness to the left or right edge"},
    {"end_edge", "nearness to the top or bottom edge"},
};

int measures_in(const Context& context, const MeasureSet& set) { return context.wide_only ? set.wide : set.size(); }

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
  if (!sample.empty()) kernels::order_statistics(sample, static_cast<int>(sample.size() - 1) / 2, depth, median.data());
  return median;
}

class TextureMap : public FeatureMap {
 public:
  TextureMap(const cv::Mat& frame, const Capture& capture, const MeasureSet& set, const CellGauge& gauge, int stride);

  void describe(int row, cv::Range columns, int count, float* features) const override;
  std::vector<float> cheap_quantiles(double share) const override;

 private:
  const MeasureSet& set_;
  int stride_;
  /// CV_16S, with each cell's measures side by side.
  cv::Mat measures_;
  /// The cells that are inside, in each row and in each column.
  std::vector<cv::Range> row_spans_;
  std::vector<cv::Range> column_spans_;
};

TextureMap::TextureMap(const cv::Mat& frame, const Capture& capture, const MeasureSet& set, const CellGauge& gauge,
                       int stride)
    : set_(set), stride_(stride) {
  cell_size = kCellSpacing;
  const cv::Size grid = cell_grid(frame.size(), cell_size);
  const std::vector<cv::Range> spans = part_spans(capture.outline, frame.size());

  row_spans_.assign(grid.height, {0, 0});
  for (int y = 0; y < frame.rows; ++y) {
    cv::Range& cells = row_spans_[y / kCellSize];
    cells = joined(cells, {spans[y].start / kCellSize, cv::divUp(spans[y].end, kCellSize)});
  }
  inside = cv::Mat::zeros(grid, CV_8U);
  column_spans_.assign(grid.width, {grid.height, 0});
  cv::Range part_rows(0, 0);
  for (int row = 0; row < grid.height; ++row) {
    if (!row_spans_[row].empty()) part_rows = joined(part_rows, {row, row + 1});
    std::fill_n(inside.ptr(row) + row_spans_[row].start, row_spans_[row].size(), 255);
    for (cv::Range& rows : std::span(column_spans_).subspan(row_spans_[row].start, row_spans_[row].size())) {
      rows = {std::min(rows.start, row), row + 1};
    }
  }

  measures_ = gauge.measure(Surface(frame, capture, spans), part_rows);

  const std::vector<std::int16_t> median = median_cell(measures_, row_spans_, set.depth);
  for (const std::int16_t value : median) signature.push_back(value / kernels::kFixedPoint);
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

void TextureMap::describe(int row, cv::Range columns, int count, float* features) const {
  const kernels::MeasureGrid grid{measures_.ptr<std::int16_t>(), inside.rows, inside.cols, set_.depth, measures_.cols};
  for (const Context& context : kContexts) {
    const int measures = measures_in(context, set_);
    kernels::window_means(grid, context.radius, row, columns.start, columns.end, measures, signature.data(), features,
                          stride_);
    features += measures;
    if ((count -= measures) <= 0) return;
  }
  for (int column = columns.start; column < columns.end; ++column, features += stride_) {
    features[0] = nearness(column, row_spans_[row]);
    features[1] = nearness(row, column_spans_[column]);
  }
}

std::vector<float> TextureMap::cheap_quantiles(double share) const {
  constexpr int kMostCells = 4096;
  const int spacing = (1 + static_cast<int>(inside.total()) / kMostCells) | 1;
  std::vector<const std::int16_t*> sample;
  for (int row = 0, column = 0; row < inside.rows; ++row, column -= inside.cols) {
    for (; column < inside.cols; column += spacing) {
      if (inside(row, column) != 0) sample.push_back(measures_.ptr<std::int16_t>(row) + column * set_.depth);
    }
  }
  std::vector<float> quantiles(set_.size());
  if (sample.empty()) return quantiles;
  std::vector<std::int16_t> values(set_.depth);
  kernels::order_statistics(sample, static_cast<int>(std::lround(share * static_cast<double>(sample.size() - 1))),
                            set_.depth, values.data());
  for (int k = 0; k < set_.size(); ++k) quantiles[k] = values[k] / kernels::kFixedPoint - signature[k];
  return quantiles;
}

class TextureDescriptor : public Descriptor {
 public:
  TextureDescriptor(const std::vector<std::string>& stages, bool colour)
      : set_(select_measures(stages, colour)), gauge_(set_) {
    for (const Context& context : kContexts) {
      for (const Feature& measure : std::span(set_.names).first(measures_in(context, set_))) {
        features.push_back({measure.name + context.suffix, measure.meaning + context.words});
      }
    }
    features.insert(features.end(), std::begin(kPlaceFeatures), std::end(kPlaceFeatures));
    cheap_features = set_.size();
    stride = static_cast<int>(cv::alignSize(size() + kernels::kLanes, kernels::kLanes));
    signature_size = set_.depth;
    cell_side = kCellSize;
    for (const std::string& stage : stages) versions[stage] = 1;
  }

  std::unique_ptr<FeatureMap> map(const cv::Mat& frame, const Capture& capture) const override {
    return std::make_unique<TextureMap>(frame, capture, set_, gauge_, stride);
  }

 private:
  MeasureSet set_;
  CellGauge gauge_;
};

}  // namespace

std::shared_ptr<const Descriptor> texture_descriptor(const std::vector<std::string>& stages, bool colour,
                                                     int reduction) {
  const auto descriptor = std::make_shared<TextureDescriptor>(stages, colour);
  descriptor->reduction = reduction;
  return descriptor;
}

}  // namespace kilnsight::features
