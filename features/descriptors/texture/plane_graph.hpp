#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "descriptors/texture/kernels.hpp"
#include "descriptors/texture/surface.hpp"

// The planes between pixels and measures are never held whole. Each is made row by row as the frame is read from top to
// bottom, and keeps only the rows that others still need, so all of the work stays in the cache.
namespace kilnsight::features {

/// One layer of a node of a PlaneGraph.
struct Plane {
  int node = 0;
  int layer = 0;

  Plane operator[](int other_layer) const { return {node, other_layer}; }
};

/// The rows that a node must compute next: one, unless it takes several.
struct RowTask {
  const Surface& surface;
  int y;
  int count;
  /// One for each Reading, numbered from the first row that covers the same pixels.
  std::span<const kernels::Rows> in;
  /// With room for whole vectors, as the kernels need it.
  float* out;
  std::ptrdiff_t layer_step;
  /// For a node that takes several rows: `out`, and those after it.
  std::span<float* const> all_out;
};

struct Reading {
  Plane plane;
  /// How many of its values are read beyond those that cover the same pixels; up to kernels::kLanes across.
  cv::Size reach;
};

struct PlaneNode {
  /// The pixels that one value covers: a power of two each way, no more than a cell and no less than in what it reads.
  cv::Size spacing;
  std::vector<Reading> reads;
  std::function<void(const RowTask&)> compute;
  int layers = 1;
  /// How it goes on beyond the frame.
  cv::BorderTypes border = cv::BORDER_REFLECT;
  bool takes_several_rows = false;
};

inline const cv::Size kCellSpacing(kCellSize, kCellSize);

/// Says how planes are made of a surface and of each other, whatever the frame's size.
class PlaneGraph {
 public:
  Plane add(PlaneNode node);

  /// Marks a plane with one value for each cell as a result. Planes that lead to no result are not computed.
  void want(Plane plane);

  cv::Size spacing(Plane plane) const { return nodes_[plane.node].spacing; }
  /// How many rows of cells such a plane trails the reading of the frame.
  int lag(Plane plane) const { return nodes_[plane.node].lead / kCellSize; }

 private:
  friend class PlaneStream;

  struct Node : PlaneNode {
    /// In rows of pixels: how far the frame must be read past a row, and how far above the first result it is needed.
    int lead = 0;
    int halo = 0;
    int rows_kept = 0;
    /// Whether it reads only planes of cells, and so waits for kernels::kRowsAtOnce rows of them.
    bool waits = false;
    int reach_down = 0;
    std::vector<int> reach_across;
  };

  void need(Plane plane, int halo);

  std::vector<Node> nodes_;
};

/// Runs a graph down a surface. The graph and the surface must outlive it.
class PlaneStream {
 public:
  /// Results are given from `first_row` of cells on, which is zero or else not the last row.
  PlaneStream(const PlaneGraph& graph, const Surface& surface, int first_row);
  PlaneStream(const PlaneStream&) = delete;
  PlaneStream& operator=(const PlaneStream&) = delete;

  /// Reads kernels::kRowsAtOnce more rows of cells, and returns their numbers. Each result gains the rows that are its
  /// `lag` above those.
  cv::Range advance();

  /// Only the rows that a result has just gained are sure to be there.
  const float* row(Plane plane, int y) const { return rows_of(plane, y)[0]; }

 private:
  /// A place beyond the end of a row, and the one whose value it repeats.
  struct Margin {
    int beyond = 0;
    int within = 0;
  };

  struct Ring {
    /// Of the values that lie on the frame, and of those that cover its cells.
    cv::Size size;
    cv::Size covering;
    std::ptrdiff_t layer_step = 0;
    /// Where each row is kept; it is indexed from `reach_down` above the first.
    float** rows = nullptr;
    std::span<const Margin> margins;
    int next = 0;
  };

  kernels::Rows rows_of(Plane plane, int y) const {
    return {rings_[plane.node].rows + y, plane.layer * rings_[plane.node].layer_step};
  }
  void compute_rows(const PlaneGraph::Node& node, Ring& ring, int end) const;

  std::span<const PlaneGraph::Node> nodes_;
  const Surface& surface_;
  std::vector<Ring> rings_;
  /// The nodes that lead to a result, by whether they wait.
  std::vector<int> prompt_;
  std::vector<int> waiting_;
  cv::Mat1f values_;
  std::vector<float*> row_table_;
  std::vector<Margin> margins_;
  int front_;
};

}  // namespace kilnsight::features
