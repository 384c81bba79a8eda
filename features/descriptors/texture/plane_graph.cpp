#include "descriptors/texture/plane_graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <opencv2/core.hpp>

#include "kilnsight/features/descriptor.hpp"

namespace kilnsight::features {
namespace {

using kernels::kRowsAtOnce;

constexpr std::size_t kMostReadings = 3;

// Pooling reads two rows of pixels past its cells, so reading that far ahead lets it use each row at once.
constexpr int kFirstLead = -2;

int round_up(int value, int power_of_two) { return (value + power_of_two - 1) & -power_of_two; }

int over(int value, int power_of_two) { return value >> std::countr_zero(static_cast<unsigned>(power_of_two)); }

// Most places lie within one reflection, for which OpenCV's call costs more than the copy.
int place_within(int place, int size, cv::BorderTypes border) {
  const int mirrored = place < 0 ? -1 - place : place < size ? place : 2 * size - 1 - place;
  return border == cv::BORDER_REFLECT && mirrored >= 0 && mirrored < size ? mirrored
                                                                          : cv::borderInterpolate(place, size, border);
}

}  // namespace

Plane PlaneGraph::add(PlaneNode node) {
  CV_Assert(node.reads.size() <= kMostReadings);
  int lead = kFirstLead;
  for (const auto& [plane, reach] : node.reads) {
    CV_Assert(reach.width <= kernels::kLanes);
    lead = std::max(lead, nodes_[plane.node].lead + reach.height * spacing(plane).height);
  }
  Node& added = nodes_.emplace_back(Node{std::move(node)});
  added.lead = round_up(lead, added.spacing.height);
  added.reach_across.resize(added.layers);
  added.waits = !added.reads.empty() && std::ranges::all_of(added.reads, [&](const Reading& reading) {
    return spacing(reading.plane) == kCellSpacing;
  });
  return {static_cast<int>(nodes_.size()) - 1};
}

void PlaneGraph::want(Plane plane) {
  nodes_[plane.node].rows_kept = std::max(kRowsAtOnce, nodes_[plane.node].rows_kept);
  need(plane, 0);
}

void PlaneGraph::need(Plane plane, int halo) {
  Node& reader = nodes_[plane.node];
  reader.halo = std::max(reader.halo, halo);
  for (const auto& [input, reach] : reader.reads) {
    Node& node = nodes_[input.node];
    const int height = node.spacing.height;
    const int step = kCellSize * (reader.waits ? kRowsAtOnce : 1);
    node.rows_kept = std::max(node.rows_kept, (step + reader.lead - node.lead) / height + reach.height);
    node.reach_down = std::max(node.reach_down, reach.height);
    node.reach_across[input.layer] = std::max(node.reach_across[input.layer], reach.width);
    need(input, halo + reach.height * height);
  }
}

PlaneStream::PlaneStream(const PlaneGraph& graph, const Surface& surface, int first_row)
    : nodes_(graph.nodes_), surface_(surface), rings_(nodes_.size()), front_(first_row) {
  const cv::Size grid = cell_grid(surface.size(), kCellSpacing);
  std::size_t values = 0;
  std::size_t rows = 0;
  std::size_t margins = 0;
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    const PlaneGraph::Node& node = nodes_[k];
    Ring& ring = rings_[k];
    if (node.rows_kept == 0) continue;
    const cv::Size in_cell(kCellSize / node.spacing.width, kCellSize / node.spacing.height);
    ring.covering = {grid.width * in_cell.width, grid.height * in_cell.height};
    ring.size = node.spacing.area() == 1 ? surface.size() : ring.covering;
    ring.layer_step = round_up(grid.width, kernels::kLanes) * in_cell.width + 2 * kernels::kLanes;
    ring.next = std::max(0, first_row * kCellSize - node.halo) / node.spacing.height;
    front_ = std::min(front_, over(ring.next * node.spacing.height + node.lead, kCellSize));
    values += std::min(node.rows_kept, ring.size.height) * node.layers * ring.layer_step;
    rows += ring.covering.height + 2 * node.reach_down;
    for (const int reach : node.reach_across) margins += 2 * reach + ring.covering.width - ring.size.width;
  }

  values_ = cv::Mat1f::zeros(1, static_cast<int>(values));
  row_table_.resize(rows);
  margins_.reserve(margins);
  float* unused_values = values_[0] + kernels::kLanes;
  float** unused_rows = row_table_.data();
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    const PlaneGraph::Node& node = nodes_[k];
    Ring& ring = rings_[k];
    if (node.rows_kept == 0) continue;
    (node.waits ? waiting_ : prompt_).push_back(static_cast<int>(k));
    const int kept = std::min(node.rows_kept, ring.size.height);
    const int end = ring.covering.height + node.reach_down;
    ring.rows = unused_rows + node.reach_down;
    for (int y = 0; y < kept; ++y, unused_values += node.layers * ring.layer_step) ring.rows[y] = unused_values;
    for (int y = kept; y < ring.size.height; ++y) ring.rows[y] = ring.rows[y - kept];
    for (int y = -node.reach_down; y < 0; ++y) ring.rows[y] = ring.rows[place_within(y, ring.size.height, node.border)];
    for (int y = ring.size.height; y < end; ++y)
      ring.rows[y] = ring.rows[place_within(y, ring.size.height, node.border)];
    unused_rows = ring.rows + end;

    const std::size_t first_margin = margins_.size();
    for (int start = 0; const int reach : node.reach_across) {
      const auto extend = [&](int x) {
        margins_.push_back({start + x, start + place_within(x, ring.size.width, node.border)});
      };
      for (int x = -reach; x < 0; ++x) extend(x);
      for (int x = ring.size.width; x < ring.covering.width + reach; ++x) extend(x);
      start += static_cast<int>(ring.layer_step);
    }
    ring.margins = std::span(margins_).subspan(first_margin);
  }
}

cv::Range PlaneStream::advance() {
  const cv::Range rows(front_, front_ + kRowsAtOnce);
  const auto catch_up = [this](std::span<const int> nodes) {
    for (const int k : nodes) {
      const PlaneGraph::Node& node = nodes_[k];
      compute_rows(node, rings_[k],
                   std::min(rings_[k].size.height, over(front_ * kCellSize - node.lead, node.spacing.height)));
    }
  };
  while (front_ < rows.end) {
    ++front_;
    catch_up(prompt_);
  }
  catch_up(waiting_);
  return rows;
}

void PlaneStream::compute_rows(const PlaneGraph::Node& node, Ring& ring, int end) const {
  if (ring.next >= end) return;
  std::array<kernels::Rows, kMostReadings> in;
  std::array<int, kMostReadings> rows_read{};
  for (std::size_t k = 0; k < node.reads.size(); ++k) {
    const Plane plane = node.reads[k].plane;
    rows_read[k] = over(node.spacing.height, nodes_[plane.node].spacing.height);
    in[k] = rows_of(plane, ring.next * rows_read[k]);
  }
  const std::span<float* const> out(ring.rows + ring.next, end - ring.next);
  RowTask task{surface_, ring.next, ring.size.width, {in.data(), node.reads.size()}, out.front(), ring.layer_step, out};
  node.compute(task);
  while (!node.takes_several_rows && ++task.y < end) {
    for (std::size_t k = 0; k < node.reads.size(); ++k) in[k].table += rows_read[k];
    task.out = ring.rows[task.y];
    node.compute(task);
  }
  for (const auto [beyond, within] : ring.margins) {
    for (float* row : out) row[beyond] = row[within];
  }
  ring.next = end;
}

}  // namespace kilnsight::features
