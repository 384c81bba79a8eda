#include "alternation.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <atomic>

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

/// One pass: sets the memberships at the present centres and whether they have settled, and gives their moments.
Matrix sweep(const Alternation& loop, const Matrix& samples, Clustering& state) {
  const PackedCentres<double> centres(state.centres);
  std::atomic<bool> moved = state.memberships.size() == 0;
  state.memberships.resize(samples.rows(), state.centres.rows());
  Matrix moments = sum_over_blocks(samples.rows(), [&](Index first, Index rows) {
    Matrix block = block_distances(samples, first, rows, centres);
    loop.rule(block);
    auto stored = state.memberships.middleRows(first, rows);
    if (!moved && (block - stored).cwiseAbs().maxCoeff() >= loop.tolerance) moved = true;
    std::copy_n(block.data(), block.size(), stored.data());
    return block_moments(samples, first, block, loop.exponent);
  });
  state.converged = !moved;
  return moments;
}

void alternate(const Alternation& loop, const Matrix& samples, Matrix moments, Clustering& state) {
  while (state.iterations < loop.max_iterations && !state.converged) {
    move_centres(moments, state.centres);
    moments = sweep(loop, samples, state);
    ++state.iterations;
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
  Clustering state{.centres = centres};
  alternate(*this, samples, sweep(*this, samples, state), state);
  return state;
}

Clustering Alternation::from_memberships(const Matrix& samples, const Matrix& memberships) const {
  Clustering state{.centres = Matrix::Zero(memberships.cols(), samples.cols()), .memberships = memberships};
  Matrix moments = sum_over_blocks(samples.rows(), [&](Index first, Index rows) {
    Matrix block = memberships.middleRows(first, rows);
    return block_moments(samples, first, block, exponent);
  });
  alternate(*this, samples, std::move(moments), state);
  return state;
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
