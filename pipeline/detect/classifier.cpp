#include "detect/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kilnsight {

void Preparation::apply(const fuzzy::FloatRows& features, fuzzy::FloatMatrix& prepared) const {
  fuzzy::make_room(prepared, features.rows(), fuzzified ? width() : features.cols());
  fuzzy::FloatVector normalised;
  for (Eigen::Index row = 0; row < features.rows(); ++row) {
    const auto scaled = (features.row(row) - offset.head(features.cols())).cwiseProduct(gain.head(features.cols()));
    if (fuzzified) {
      normalised = scaled;
      fuzzified->apply(normalised.data(), 1, prepared.row(row).data());
    } else {
      prepared.row(row) = scaled;
    }
  }
}

fuzzy::FloatMatrix Preparation::apply(const fuzzy::FloatRows& features) const {
  fuzzy::FloatMatrix prepared;
  apply(features, prepared);
  return prepared;
}

Ballot::Ballot(const Voter& voter) : voter_(voter), good_prototypes_(std::ranges::count(voter.prototypes.labels, 0)) {
  // The last row only makes room for the prototype at `reach`.
  fuzzy::Matrix centres = fuzzy::Matrix::Zero(voter.prototypes.centres.rows() + 1, voter.prototypes.centres.cols());
  centres.topRows(voter.prototypes.centres.rows()) = voter.prototypes.centres;
  centres_ = fuzzy::PackedCentres<float>(centres);
}

void Ballot::cast(const fuzzy::FloatRows& prepared) {
  const Eigen::Index rows = prepared.rows();
  const auto count = static_cast<Eigen::Index>(centres_.count);
  voter_.embedding.apply(prepared, ramps_, points_);
  fuzzy::make_room(memberships_, rows, count);
  fuzzy::squared_distances(points_.data(), rows, centres_, memberships_.data());
  memberships_.col(count - 1).head(rows).setConstant(voter_.reach);
  fuzzy::to_memberships(memberships_.data(), rows, count, voter_.prototypes.fuzzifier, memberships_.data());

  scores_.resize(rows);
  if (voter_.neighbours) neighbour_shares_.setZero(rows, voter_.prototypes.classes);
  for (Eigen::Index cell = 0; cell < rows; ++cell) {
    const auto degrees = memberships_.row(cell);
    scores_[cell] = std::log(degrees.tail(count - good_prototypes_).sum() / degrees.head(good_prototypes_).sum());
    if (voter_.neighbours && scores_[cell] > kClearlyGood) consult_neighbours(cell);
  }
}

void Ballot::consult_neighbours(Eigen::Index cell) {
  // Keeps a unanimous vote finite.
  constexpr float kDissent = 0.002F;
  const float beyond_reach = memberships_(cell, memberships_.cols() - 1);
  auto shares = neighbour_shares_.row(cell);
  shares = voter_.neighbours->class_memberships(points_.row(cell).cast<double>()).cast<float>() * (1 - beyond_reach);
  shares(shares.size() - 1) += beyond_reach + kDissent;
  const float good = std::exchange(shares(0), 0.0F);
  scores_[cell] = std::log(shares.sum() / (good + kDissent));
  shares /= shares.sum();
}

void Ballot::add_shares(Eigen::Index cell, float weight, float* shares) const {
  const int classes = voter_.prototypes.classes;
  if (voter_.neighbours && neighbour_shares_.row(cell).sum() > 0) {
    fuzzy::FloatVector::Map(shares, classes) += weight * neighbour_shares_.row(cell);
    return;
  }
  const auto degrees = memberships_.row(cell);
  const Eigen::Index last = degrees.size() - 1;
  const float scale = weight / degrees.tail(degrees.size() - good_prototypes_).sum();
  for (Eigen::Index j = good_prototypes_; j < last; ++j) shares[voter_.prototypes.labels[j]] += scale * degrees(j);
  shares[classes - 1] += scale * degrees(last);
}

}  // namespace kilnsight
