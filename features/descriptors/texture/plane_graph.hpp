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

/// One row that a node must compute.
struct RowTask {
  const Surface& surface;
  int y;
  int count;
  /// One for each Reading, numbered from the first row that covers the same pixels.
  std::span<const kernels::Rows> in;
  /// With room for whole vectors, as the kernels need it.
  float* out;
  std::ptrdiff_t layer_step;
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

  /// Reads one more row of cells, and returns its number. Each result gains the row that is its `lag` above that.
  int advance();

  /// Only a result's newest row is sure to be there.
  const float* row(Plane plane, int y) const { return rows_of(plane, y)[0]; }

 private:
  struct Ring {
    /// Of the values that lie on the frame, and of those that cover its cells.
    cv::Size size;
    cv::Size covering;
    std::ptrdiff_t layer_step = 0;
    /// Where each row is kept; it is indexed from `reach_down` above the first.
    float** rows = nullptr;
    int next = 0;
  };

  kernels::Rows rows_of(Plane plane, int y) const {
    return {rings_[plane.node].rows + y, plane.layer * rings_[plane.node].layer_step};
  }
  void compute_row(const PlaneGraph::Node& node, Ring& ring) const;

  std::span<const PlaneGraph::Node> nodes_;
  const Surface& surface_;
  std::vector<Ring> rings_;
  cv::Mat1f values_;
  std::vector<float*> row_table_;
  int front_;
};

}  // namespace kilnsight::features
