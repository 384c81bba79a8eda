#include "descriptors/texture/cell_gauge.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <opencv2/core.hpp>
#include <optional>

#include "descriptors/texture/measure_planes.hpp"
#include "kilnsight/features/large_matrix.hpp"

namespace kilnsight::features {
namespace {

// Differences in log2 brightness below this, about one grey level in 250, are not magnified.
constexpr float kCompressionKnee = 0.006F;

// A new stream reads about 25 rows of cells that its neighbour reads too, so a band may not be much shorter.
constexpr int kBandRows = 64;

}  // namespace

// The body of a parallel_reduce, since that is split only when an idle thread steals work. Otherwise one stream runs on
// from band to band.
class CellGauge::Band {
 public:
  Band(const CellGauge& gauge, const Surface& surface, cv::Mat& cells)
      : gauge_(gauge), surface_(surface), cells_(cells) {}
  Band(const Band& other, tbb::split /*unused*/) : Band(other.gauge_, other.surface_, other.cells_) {}

  void operator()(const tbb::blocked_range<int>& rows) {
    const int columns = cv::divUp(surface_.size().width, kCellSize);
    const int depth = gauge_.depth_;
    const int waiting_rows = std::min(gauge_.longest_lag_ + kernels::kRowsAtOnce, cells_.rows);
    if (!stream_ || next_ != rows.begin()) {
      next_ = complete_ = rows.begin();
      stream_.emplace(gauge_.graph_, surface_, next_);
      waiting_ = cv::Mat1s::zeros(waiting_rows * depth, static_cast<int>(cv::alignSize(columns, kernels::kLanes)));
    }
    while (next_ < rows.end()) {
      if (next_ < complete_) {
        kernels::transpose(waiting_[next_ % waiting_rows * depth], depth, cells_.cols / depth, waiting_.cols,
                           cells_.ptr<std::int16_t>(next_));
        ++next_;
        continue;
      }
      const cv::Range read = stream_->advance();
      for (int slot = 0; const Plane plane : gauge_.planes_) {
        const cv::Range gained = (read - gauge_.graph_.lag(plane)) & cv::Range(next_, cells_.rows);
        for (int y = gained.start; y < gained.end; ++y)
          kernels::compress(stream_->row(plane, y), columns, kCompressionKnee,
                            waiting_[y % waiting_rows * depth + slot]);
        ++slot;
      }
      complete_ = read.end - gauge_.longest_lag_;
    }
  }

  void join(const Band& /*unused*/) {}

 private:
  const CellGauge& gauge_;
  const Surface& surface_;
  cv::Mat& cells_;
  std::optional<PlaneStream> stream_;
  /// The first row that has not been stored, and the first that lacks some measures.
  int next_ = 0;
  int complete_ = 0;
  /// The rows of cells that still lack some measures, with a row here for each measure.
  cv::Mat1s waiting_;
};

CellGauge::CellGauge(const MeasureSet& set) : planes_(set.size()), depth_(set.depth) {
  const MeasurePlanes planes = define_measures(graph_);
  for (int measure = 0; measure < kMeasureCount; ++measure) {
    if (!set.has(measure)) continue;
    planes_[set.slots.at(measure)] = planes.at(measure);
    graph_.want(planes.at(measure));
    longest_lag_ = std::max(longest_lag_, graph_.lag(planes.at(measure)));
  }
}

cv::Mat CellGauge::measure(const Surface& surface, cv::Range rows) const {
  const cv::Size grid = cell_grid(surface.size(), kCellSpacing);
  cv::Mat cells = large_matrix({static_cast<int>(cv::alignSize(grid.width, 8)) * depth_, grid.height}, CV_16S);
  Band band(*this, surface, cells);
  tbb::parallel_reduce(tbb::blocked_range<int>(std::max(0, std::min(rows.start, grid.height - 2)), rows.end, kBandRows),
                       band);
  return cells;
}

}  // namespace kilnsight::features
