#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "descriptors/texture/cell_gauge.hpp"
#include "kilnsight/features/outline.hpp"

namespace kilnsight::features {
namespace {

static_assert(kernels::kFixedPoint == Descriptor::kStepsInUnit);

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

// The cells of `part` and a margin around them. It starts at even cells, as the backdrop's samples do.
cv::Rect with_margin(cv::Rect part, int margin, cv::Size grid) {
  const cv::Point first((part.x - margin) & ~1, (part.y - margin) & ~1);
  return cv::Rect(first, part.br() + cv::Point(margin, margin)) & cv::Rect({}, grid);
}

class TextureMap final : public FeatureMap {
 public:
  TextureMap(const cv::Mat& frame, const Capture& capture, const MeasureSet& set, const CellGauge& gauge, int stride);

  void describe(int row, cv::Range columns, float* features) const override;
  const std::int16_t* cheap_values(int row, int column) const override {
    return measures_.ptr<std::int16_t>(row - window_.y) + (column - window_.x) * set_.depth;
  }
  std::vector<float> cheap_quantiles(double share) const override;

 private:
  /// Returns their bounding box.
  cv::Rect find_cells_inside(cv::Size grid, std::span<const cv::Range> spans);
  std::vector<std::int16_t> median_cell() const;
  void fill_outside(const std::vector<std::int16_t>& median);

  const MeasureSet& set_;
  int stride_;
  /// The cells that have measures. All others are far from the part.
  cv::Rect window_;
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
  std::vector<cv::Range> spans = part_spans(capture.outline, frame.size());
  const cv::Rect part = find_cells_inside(grid, spans);

  window_ = with_margin(part, std::max(gauge.reach(), Surface::kBackdropReach), grid);
  const cv::Rect pixels = cv::Rect(window_.tl() * kCellSize, window_.size() * kCellSize) & cv::Rect({}, frame.size());
  for (cv::Range& span : spans) span = span.empty() ? cv::Range(0, 0) : span - pixels.x;
  const Surface surface(frame(pixels), capture, std::span(spans).subspan(pixels.y, pixels.height));
  measures_ = gauge.measure(surface, cv::Range(part.y, part.br().y) - window_.y);

  const std::vector<std::int16_t> median = median_cell();
  for (const std::int16_t value : median) signature.push_back(value / kernels::kFixedPoint);
  fill_outside(median);
}

cv::Rect TextureMap::find_cells_inside(cv::Size grid, std::span<const cv::Range> spans) {
  row_spans_.assign(grid.height, {0, 0});
  for (int y = 0; y < std::ssize(spans); ++y) {
    cv::Range& cells = row_spans_[y / kCellSize];
    cells = joined(cells, {spans[y].start / kCellSize, cv::divUp(spans[y].end, kCellSize)});
  }
  inside = cv::Mat::zeros(grid, CV_8U);
  column_spans_.assign(grid.width, {grid.height, 0});
  cv::Rect box;
  for (int row = 0; row < grid.height; ++row) {
    const cv::Range columns = row_spans_[row];
    box |= cv::Rect(columns.start, row, columns.size(), 1);
    std::fill_n(inside.ptr(row) + columns.start, columns.size(), 255);
    for (cv::Range& rows : std::span(column_spans_).subspan(columns.start, columns.size()))
      rows = {std::min(rows.start, row), row + 1};
  }
  return box;
}

std::vector<std::int16_t> TextureMap::median_cell() const {
  constexpr int kMostSamples = 1024;
  const int spacing = 1 + inside.rows * static_cast<int>(cv::alignSize(inside.cols, 8)) / kMostSamples;
  std::vector<const std::int16_t*> sample;
  sample.reserve(kMostSamples + inside.rows);
  for (int row = 0; row < inside.rows; ++row) {
    // Staggered, so that no column is favoured.
    for (int column = row_spans_[row].start + row * 7 % spacing; column < row_spans_[row].end; column += spacing)
      sample.push_back(cheap_values(row, column));
  }
  std::vector<std::int16_t> median(set_.depth);
  if (!sample.empty())
    kernels::order_statistics(sample, static_cast<int>(sample.size() - 1) / 2, set_.depth, median.data());
  return median;
}

// Windows that reach past the outline see ordinary surface there.
void TextureMap::fill_outside(const std::vector<std::int16_t>& median) {
  cv::Mat1s plain_row;
  cv::repeat(median, 1, window_.width, plain_row);
  tbb::parallel_for(tbb::blocked_range<int>(0, window_.height, 64), [&](const tbb::blocked_range<int>& rows) {
    for (int row = rows.begin(); row < rows.end(); ++row) {
      const auto fill = [&](int first, int last) {
        std::copy_n(plain_row[0], (last - first) * set_.depth, measures_.ptr<std::int16_t>(row) + first * set_.depth);
      };
      const cv::Range part = row_spans_[window_.y + row];
      fill(0, part.empty() ? 0 : part.start - window_.x);
      fill(part.empty() ? 0 : part.end - window_.x, window_.width);
    }
  });
}

void TextureMap::describe(int row, cv::Range columns, float* features) const {
  const kernels::MeasureGrid grid{measures_.ptr<std::int16_t>(), window_.height, window_.width, set_.depth,
                                  measures_.cols};
  for (const Context& context : kContexts) {
    const int measures = measures_in(context, set_);
    kernels::window_means(grid, context.radius, row - window_.y, columns.start - window_.x, columns.end - window_.x,
                          measures, signature.data(), features, stride_);
    features += measures;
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
  sample.reserve(kMostCells);
  for (int row = 0, column = 0; row < inside.rows; ++row, column -= inside.cols) {
    for (; column < inside.cols; column += spacing) {
      if (inside(row, column) != 0) sample.push_back(cheap_values(row, column));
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
    std::vector<Feature> all;
    for (const Context& context : kContexts) {
      for (const Feature& measure : std::span(set_.names).first(measures_in(context, set_))) {
        all.push_back({measure.name + context.suffix, measure.meaning + context.words});
      }
    }
    all.insert(all.end(), std::begin(kPlaceFeatures), std::end(kPlaceFeatures));
    set_features(std::move(all));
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
