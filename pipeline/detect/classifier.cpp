#include "detect/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kilnsight/fuzzy/kernels.hpp"

namespace kilnsight {

void Preprocessing::apply(const fuzzy::FloatRows& features, fuzzy::FloatMatrix& prepared) const {
  fuzzy::FloatMatrix plain;
  fuzzy::FloatMatrix& normalised = fuzzified ? plain : prepared;
  fuzzy::make_room(normalised, features.rows(), features.cols());
  fuzzy::standardise(features.data(), features.rows(), features.outerStride(), features.cols(), offset.data(),
                     gain.data(), normalised.data());
  if (!fuzzified) return;
  fuzzy::make_room(prepared, features.rows(), width());
  fuzzified->apply(plain.data(), features.rows(), prepared.data());
}

fuzzy::FloatMatrix Preprocessing::apply(const fuzzy::FloatRows& features) const {
  fuzzy::FloatMatrix prepared;
  apply(features, prepared);
  return prepared;
}

Predictor::Predictor(const Member& member, float clear)
    : member_(member), clear_(clear), odds_(member.prototypes, member.noise_distance) {}

void Predictor::predict(const fuzzy::FloatRows& prepared) {
  member_.embedding.apply(prepared, units_, points_);
  score_points(prepared.rows());
}

void Predictor::predict_mixtures(const fuzzy::FloatVector& cell, const fuzzy::FloatVector& other,
                                 std::span<const std::vector<int>> groups) {
  member_.embedding.apply_to_mixtures(cell, other, groups, units_, points_);
  score_points(1 + std::ssize(groups));
}

void Predictor::score_points(Eigen::Index rows) {
  odds_.weigh(points_.topRows(rows));
  scores_.resize(rows);
  for (Eigen::Index cell = 0; cell < rows; ++cell) scores_[cell] = odds_.log_odds(cell);
  if (member_.neighbours) consult_neighbours();
}

void Predictor::consult_neighbours() {
  // Keeps a unanimous vote finite.
  constexpr float kDissent = 0.002F;
  neighbour_shares_.setZero(std::ssize(scores_), member_.prototypes.classes);
  std::vector<Eigen::Index> cells;
  for (Eigen::Index cell = 0; cell < std::ssize(scores_); ++cell) {
    if (scores_[cell] > clear_) cells.push_back(cell);
  }
  if (cells.empty()) return;
  const fuzzy::Matrix votes = member_.neighbours->class_memberships(points_(cells, Eigen::all).cast<double>());
  for (Eigen::Index row = 0; const Eigen::Index cell : cells) {
    const float noise = memberships(cell)(Eigen::last);
    auto shares = neighbour_shares_.row(cell);
    shares = votes.row(row++).cast<float>() * (1 - noise);
    shares(shares.size() - 1) += noise + kDissent;
    const float good = std::exchange(shares(0), 0.0F);
    scores_[cell] = std::log(shares.sum() / (good + kDissent));
    shares /= shares.sum();
  }
}

void Predictor::add_shares(Eigen::Index cell, float weight, float* shares) const {
  const int classes = member_.prototypes.classes;
  if (member_.neighbours && neighbour_shares_.row(cell).sum() > 0) {
    fuzzy::FloatVector::Map(shares, classes) += weight * neighbour_shares_.row(cell);
    return;
  }
  const auto degrees = memberships(cell);
  const Eigen::Index good_prototypes = odds_.prototypes_of_class_0();
  const Eigen::Index last = degrees.size() - 1;
  const float scale = weight / degrees.tail(degrees.size() - good_prototypes).sum();
  for (Eigen::Index j = good_prototypes; j < last; ++j) shares[member_.prototypes.labels[j]] += scale * degrees(j);
  shares[classes - 1] += scale * degrees(last);
}

std::vector<Predictor> make_predictors(const Classifier& classifier, std::optional<int> held_out_fold) {
  std::vector<Predictor> predictors;
  for (const Member& member : classifier.ensemble(held_out_fold))
    predictors.emplace_back(member, classifier.thresholds.clear);
  return predictors;
}

}  // namespace kilnsight
