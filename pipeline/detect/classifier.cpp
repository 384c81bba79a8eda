#include "detect/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kilnsight {

void Preprocessing::apply(const fuzzy::FloatRows& features, fuzzy::FloatMatrix& prepared) const {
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

fuzzy::FloatMatrix Preprocessing::apply(const fuzzy::FloatRows& features) const {
  fuzzy::FloatMatrix prepared;
  apply(features, prepared);
  return prepared;
}

Predictor::Predictor(const Member& member, float clear)
    : member_(member), clear_(clear), good_prototypes_(std::ranges::count(member.prototypes.labels, 0)) {
  // The last row only makes room for the noise prototype.
  fuzzy::Matrix centres = fuzzy::Matrix::Zero(member.prototypes.centres.rows() + 1, member.prototypes.centres.cols());
  centres.topRows(member.prototypes.centres.rows()) = member.prototypes.centres;
  centres_ = fuzzy::PackedCentres<float>(centres);
}

void Predictor::predict(const fuzzy::FloatRows& prepared) {
  const Eigen::Index rows = prepared.rows();
  const auto count = static_cast<Eigen::Index>(centres_.count);
  member_.embedding.apply(prepared, units_, points_);
  fuzzy::make_room(memberships_, rows, count);
  fuzzy::squared_distances(points_.data(), rows, centres_, memberships_.data());
  memberships_.col(count - 1).head(rows).setConstant(member_.noise_distance);
  fuzzy::to_memberships(memberships_.data(), rows, count, member_.prototypes.fuzzifier, memberships_.data());

  scores_.resize(rows);
  if (member_.neighbours) neighbour_shares_.setZero(rows, member_.prototypes.classes);
  for (Eigen::Index cell = 0; cell < rows; ++cell) {
    const auto degrees = memberships_.row(cell);
    scores_[cell] = std::log(degrees.tail(count - good_prototypes_).sum() / degrees.head(good_prototypes_).sum());
    if (member_.neighbours && scores_[cell] > clear_) consult_neighbours(cell);
  }
}

void Predictor::consult_neighbours(Eigen::Index cell) {
  // Keeps a unanimous vote finite.
  constexpr float kDissent = 0.002F;
  const float noise = memberships_(cell, memberships_.cols() - 1);
  auto shares = neighbour_shares_.row(cell);
  shares = member_.neighbours->class_memberships(points_.row(cell).cast<double>()).cast<float>() * (1 - noise);
  shares(shares.size() - 1) += noise + kDissent;
  const float good = std::exchange(shares(0), 0.0F);
  scores_[cell] = std::log(shares.sum() / (good + kDissent));
  shares /= shares.sum();
}

void Predictor::add_shares(Eigen::Index cell, float weight, float* shares) const {
  const int classes = member_.prototypes.classes;
  if (member_.neighbours && neighbour_shares_.row(cell).sum() > 0) {
    fuzzy::FloatVector::Map(shares, classes) += weight * neighbour_shares_.row(cell);
    return;
  }
  const auto degrees = memberships_.row(cell);
  const Eigen::Index last = degrees.size() - 1;
  const float scale = weight / degrees.tail(degrees.size() - good_prototypes_).sum();
  for (Eigen::Index j = good_prototypes_; j < last; ++j) shares[member_.prototypes.labels[j]] += scale * degrees(j);
  shares[classes - 1] += scale * degrees(last);
}

std::vector<Predictor> make_predictors(const Classifier& classifier, std::optional<int> held_out_fold) {
  std::vector<Predictor> predictors;
  for (const Member& member : classifier.ensemble(held_out_fold))
    predictors.emplace_back(member, classifier.thresholds.clear);
  return predictors;
}

}  // namespace kilnsight
