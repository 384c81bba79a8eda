#include "clustering/alternation.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "kilnsight/fuzzy/kernels.hpp"

namespace kilnsight::fuzzy {
namespace {

using Eigen::Index;

/// Adds up `of_block(first, rows)` over blocks that stay in cache, in an order that no thread count changes.
Matrix sum_over_blocks(Index samples, const std::function<Matrix(Index, Index)>& of_block) {
  constexpr std::size_t kBlockRows = 96;
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range<Index>(0, samples, kBlockRows), Matrix(),
      [&](const tbb::blocked_range<Index>& block, const Matrix&) {
        return of_block(block.begin(), block.end() - block.begin());
      },
      [](const Matrix& left, const Matrix& right) -> Matrix { return left + right; });
}

Matrix block_distances(const Matrix& samples, Index first, Index rows, const PackedCentres<double>& centres) {
  Matrix distances(rows, centres.count);
  squared_distances(samples.row(first).data(), rows, centres, distances.data());
  return distances;
}

/// A column for each centre: Σ u^m x, and below it Σ u^m. Leaves u^m in `block`.
Matrix block_moments(const Matrix& samples, Index first, Matrix& block, double exponent) {
  if (exponent != 1) raise_degrees(block.data(), block.size(), exponent);
  Matrix moments(samples.cols() + 1, block.cols());
  weighted_sums(samples.row(first).data(), block.data(), block.rows(), samples.cols(), block.cols(), moments.data());
  moments.row(samples.cols()) = block.colwise().sum();
  return moments;
}

/// A centre that no sample pulls stays where it is.
void move_centres(const Matrix& moments, Matrix& centres) {
  for (Index centre = 0; centre < centres.rows(); ++centre) {
    const double weight = moments(centres.cols(), centre);
    if (weight > 0) centres.row(centre) = moments.col(centre).head(centres.cols()).transpose() / weight;
  }
}

/// Gives the memberships of a block of samples.
using BlockMemberships = std::function<Matrix(Index first, Index rows)>;

BlockMemberships memberships_at(const Alternation& loop, const Matrix& samples, const Matrix& centres) {
  return [&loop, &samples, packed = PackedCentres<double>(centres)](Index first, Index rows) {
    Matrix block = block_distances(samples, first, rows, packed);
    loop.rule(block);
    return block;
  };
}

// Memberships are stored only while a pass may be the last. Working out the previous ones again costs less than
// storing them all, since the first block usually shows that they have moved.
Clustering alternate(const Alternation& loop, const Matrix& samples, const Matrix& centres, BlockMemberships present) {
  Clustering state{.centres = centres, .memberships = Matrix(samples.rows(), centres.rows())};
  for (BlockMemberships previous;; ++state.iterations) {
    const bool last = state.iterations >= loop.max_iterations;
    std::atomic<bool> moved = !previous;
    const Matrix moments = sum_over_blocks(samples.rows(), [&](Index first, Index rows) {
      Matrix block = present(first, rows);
      if (!moved && (block - previous(first, rows)).cwiseAbs().maxCoeff() >= loop.tolerance) moved = true;
      if (last || !moved) state.memberships.middleRows(first, rows) = block;
      return block_moments(samples, first, block, loop.exponent);
    });
    state.converged = !moved;
    if (last || state.converged) return state;
    move_centres(moments, state.centres);
    previous = std::exchange(present, memberships_at(loop, samples, state.centres));
  }
}

}  // namespace

MembershipRule crisp_rule() {
  return [](Matrix& block) {
    for (auto row : block.rowwise()) {
      const auto nearest = std::min_element(row.begin(), row.end());
      row.setZero();
      *nearest = 1;
    }
  };
}

MembershipRule fcm_rule(double m) {
  return [m](Matrix& block) { to_memberships(block.data(), block.rows(), block.cols(), m, block.data()); };
}

MembershipRule afc_rule(double m, double distance_floor) {
  return [=](Matrix& block) {
    block = distance_floor / block.array().max(distance_floor);
    raise_degrees(block.data(), block.size(), 1 / (m - 1));
  };
}

MembershipRule pcm_rule(double m, const Vector& spreads) {
  // A typicality is FCM's membership against one rival, always at the distance η.
  return [=](Matrix& block) {
    Matrix pairs(block.cols(), 2);
    for (auto row : block.rowwise()) {
      pairs.col(0) = row;
      pairs.col(1) = spreads;
      to_memberships(pairs.data(), pairs.rows(), 2, m, pairs.data());
      row = pairs.col(0);
    }
  };
}

Clustering Alternation::from_centres(const Matrix& samples, const Matrix& centres) const {
  return alternate(*this, samples, centres, memberships_at(*this, samples, centres));
}

Clustering Alternation::from_memberships(const Matrix& samples, const Matrix& memberships) const {
  return alternate(*this, samples, Matrix::Zero(memberships.cols(), samples.cols()),
                   [&](Index first, Index rows) -> Matrix { return memberships.middleRows(first, rows); });
}

Scatter scatter(const Matrix& samples, const Matrix& centres, const Matrix& memberships, double m) {
  const PackedCentres<double> packed(centres);
  const Matrix sums = sum_over_blocks(samples.rows(), [&](Index first, Index rows) {
    Matrix weights = memberships.middleRows(first, rows);
    raise_degrees(weights.data(), weights.size(), m);
    Matrix block(2, centres.rows());
    block.row(0) = weights.cwiseProduct(block_distances(samples, first, rows, packed)).colwise().sum();
    block.row(1) = weights.colwise().sum();
    return block;
  });
  return {sums.row(0), sums.row(1)};
}

}  // namespace kilnsight::fuzzy
