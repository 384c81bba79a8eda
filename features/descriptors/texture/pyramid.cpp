#include "descriptors/texture/pyramid.hpp"

#include <tbb/parallel_for.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

namespace kilnsight::features {
namespace {

// A block of this many values, its blurred copy and its measures stay in the second-level cache.
constexpr int kBlockWidth = 512;
constexpr int kBlockHeight = 64;
constexpr int kHalo = 2;
constexpr int kBlockStride = kBlockWidth + 2 * kernels::kSlack + 16;

// Added to relative brightness before the logarithm, which would magnify noise in shadows without bound.
constexpr float kShadowFloor = 0.1F;

int reflect_index(int index, int size) { return cv::borderInterpolate(index, size, cv::BORDER_REFLECT); }

// The frame as log2 of brightness relative to the part's, so that exposure cancels.
class LogFrame {
 public:
  LogFrame(const cv::Mat& frame, const Capture& capture, std::span<const cv::Range> spans)
      : frame_(frame), spans_(spans), gain_(1 / static_cast<float>(std::max(capture.exposure.brightness, 0.004))) {
    if (capture.outline.on_background) backdrop_ = extend_surface();
  }

  cv::Size size() const { return frame_.size(); }

  void read(int y, cv::Range columns, float* out) const {
    const int first = std::clamp(spans_[y].start, columns.start, columns.end);
    const int last = std::clamp(spans_[y].end, first, columns.end);
    float* part = out + (first - columns.start);
    // The rows of a block lie too far apart for the processor to guess the next.
    if (const int ahead = y + 2; ahead < frame_.rows && first < last) {
      for (const auto *byte = frame_.ptr(ahead, first), *end = frame_.ptr(ahead, last - 1); byte < end; byte += 64)
        __builtin_prefetch(byte);
    }
    if (first < last && frame_.depth() == CV_8U) {
      kernels::log_luma(frame_.ptr<std::uint8_t>(y, first), frame_.channels(), last - first, gain_ / 255, kShadowFloor,
                        part);
    } else if (first < last) {
      kernels::log_luma(frame_.ptr<std::uint16_t>(y, first), frame_.channels(), last - first, gain_ / 65535,
                        kShadowFloor, part);
    }
    if (backdrop_.empty()) return;
    const auto* backdrop = backdrop_.ptr<float>(y / kCellSize);
    for (int x = columns.start; x < first; ++x) out[x - columns.start] = backdrop[x / kCellSize];
    for (int x = last; x < columns.end; ++x) out[x - columns.start] = backdrop[x / kCellSize];
  }

 private:
  // A smooth continuation of the part's brightness beyond its outline, with a value for each cell.
  cv::Mat extend_surface() const {
    constexpr int kSpacing = 2 * kCellSize;
    constexpr float kPrior = 0.002F;
    cv::Mat2f weighted((frame_.rows + kSpacing - 1) / kSpacing, (frame_.cols + kSpacing - 1) / kSpacing, cv::Vec2f());
    for (int y = kSpacing / 2; y < frame_.rows; y += kSpacing) {
      for (int x = kSpacing / 2; x < spans_[y].end; x += kSpacing) {
        if (x < spans_[y].start) continue;
        const float level = luma_at(frame_, x, y) * gain_;
        // A chip must not darken the surface that it is compared with.
        const float weight = level > 0.5F && level < 2 ? 1 : 0.02F;
        weighted(y / kSpacing, x / kSpacing) = {level * weight, weight};
      }
    }
    cv::blur(weighted, weighted, {5, 5});
    cv::blur(weighted, weighted, {5, 5});
    cv::Mat1f level(weighted.size());
    std::transform(weighted.begin(), weighted.end(), level.begin(),
                   [](const cv::Vec2f& sums) { return (sums[0] + kPrior) / (sums[1] + kPrior) + kShadowFloor; });
    cv::log(level, level);
    cv::Mat cells;
    cv::resize(level / std::log(2.0), cells, {}, 2, 2);
    return cells;
  }

  const cv::Mat& frame_;
  std::span<const cv::Range> spans_;
  float gain_;
  cv::Mat backdrop_;
};

struct LogPlane {
  const cv::Mat& plane;

  cv::Size size() const { return plane.size(); }
  void read(int y, cv::Range columns, float* out) const {
    std::copy_n(plane.ptr<float>(y, columns.start), columns.size(), out);
  }
};

// Copies a block and its halo, mirrored where they pass the source's border.
template <class Source>
void load_block(const Source& source, cv::Rect block, float* origin) {
  const cv::Size size = source.size();
  const int first = std::max(0, block.x - kernels::kLanes);
  const int last = std::min(size.width, block.br().x + kHalo);
  for (int y = -kHalo; y < block.height + kHalo; ++y) {
    float* row = origin + y * kBlockStride;
    source.read(reflect_index(block.y + y, size.height), {first, last}, row + (first - block.x));
    const auto mirror = [&](int x) { row[x - block.x] = row[std::max(first, reflect_index(x, size.width)) - block.x]; };
    for (int x = block.x - kHalo; x < first; ++x) mirror(x);
    for (int x = last; x < block.br().x + kHalo; ++x) mirror(x);
  }
}

void keep_planes(int scale, cv::Point cell, int count, const float* pooled, PyramidPlanes& planes) {
  const auto keep = [&](int from_scale, kernels::Pooled measure, cv::Mat& plane) {
    if (scale == from_scale) std::copy_n(pooled + measure * kBlockStride, count, plane.ptr<float>(cell.y, cell.x));
  };
  keep(0, kernels::kDarkCrease, planes.fine_dark_crease);
  keep(0, kernels::kBendX, planes.bend_x);
  keep(0, kernels::kBendY, planes.bend_y);
  keep(1, kernels::kDarkCrease, planes.dark_crease);
  keep(1, kernels::kBrightCrease, planes.bright_crease);
}

template <class Source>
void measure_block(const Source& source, int scale, cv::Rect block, MeasuredCells& cells, PyramidPlanes& planes,
                   cv::Mat& halved) {
  constexpr int kPlaneSize = (kBlockHeight + 2 * kHalo) * kBlockStride;
  thread_local std::vector<float> scratch(2 * kPlaneSize + kernels::kPooledCount * kBlockStride);
  float* raw = scratch.data() + kHalo * kBlockStride + kernels::kSlack;
  float* smoothed = raw + kPlaneSize;
  float* pooled = scratch.data() + 2 * kPlaneSize;

  load_block(source, block, raw);
  for (int y = -1; y <= block.height; ++y) {
    kernels::smooth(raw + y * kBlockStride - 1, kBlockStride, block.width + 2, smoothed + y * kBlockStride - 1);
  }
  const int side = kCellSize >> scale;
  const int count = block.width / side;
  for (int y = 0; y < block.height; y += side) {
    const cv::Point cell(block.x / side, (block.y + y) / side);
    kernels::pool_cells(raw + y * kBlockStride, smoothed + y * kBlockStride, kBlockStride, side, count, pooled);
    for (int measure = 0; measure < kernels::kPooledCount; ++measure) {
      cells.put(pooled_measure(scale, measure), cell.y, cell.x, pooled + measure * kBlockStride, count);
    }
    keep_planes(scale, cell, count, pooled, planes);
    if (scale > 0) continue;
    kernels::profile_cells(raw + y * kBlockStride, kBlockStride, count,
                           planes.column_profiles.ptr<float>(cell.y, block.x),
                           planes.row_profiles.ptr<float>(cell.x, block.y + y), planes.row_profiles.cols);
  }
  for (int y = 0; side > 1 && y < block.height; y += 2) {
    kernels::halve(smoothed + y * kBlockStride, kBlockStride, block.width / 2,
                   halved.ptr<float>((block.y + y) / 2, block.x / 2));
  }
}

// Measures one scale, and returns the plane of the next.
template <class Source>
cv::Mat measure_scale(const Source& source, int scale, MeasuredCells& cells, PyramidPlanes& planes) {
  const cv::Rect whole({}, cells.grid * (kCellSize >> scale));
  cv::Mat halved(whole.size() / 2, CV_32F);
  const int across = (whole.width + kBlockWidth - 1) / kBlockWidth;
  const int down = (whole.height + kBlockHeight - 1) / kBlockHeight;
  tbb::parallel_for(
      tbb::blocked_range<int>(0, across * down, across > 1 ? 2 : 8), [&](const tbb::blocked_range<int>& blocks) {
        for (int k = blocks.begin(); k < blocks.end(); ++k) {
          const cv::Rect block(k % across * kBlockWidth, k / across * kBlockHeight, kBlockWidth, kBlockHeight);
          measure_block(source, scale, block & whole, cells, planes, halved);
        }
      });
  return halved;
}

}  // namespace

PyramidPlanes measure_pyramid(const cv::Mat& frame, const Capture& capture, std::span<const cv::Range> spans,
                              MeasuredCells& cells) {
  PyramidPlanes planes;
  for (cv::Mat* plane :
       {&planes.fine_dark_crease, &planes.dark_crease, &planes.bright_crease, &planes.bend_x, &planes.bend_y}) {
    plane->create(cells.grid, CV_32F);
  }
  const cv::Size grid = cells.grid;
  planes.column_profiles.create(grid.height, grid.width * kCellSize, CV_32F);
  planes.row_profiles.create(grid.width, grid.height * kCellSize, CV_32F);
  planes.half_cells =
      measure_scale(LogPlane{measure_scale(LogFrame(frame, capture, spans), 0, cells, planes)}, 1, cells, planes);
  planes.cells = measure_scale(LogPlane{planes.half_cells}, 2, cells, planes);
  measure_scale(LogPlane{planes.cells}, 3, cells, planes);
  return planes;
}

}  // namespace kilnsight::features
