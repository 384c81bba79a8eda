#include "kilnsight/fuzzy/refine.hpp"

#include <cmath>
#include <limits>

#include "kilnsight/fuzzy/kernels.hpp"
#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {
namespace {

StridedMatrix strided(const FloatMatrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols()};
}

FloatMatrix dense_product(const StridedMatrix& left, const FloatMatrix& right) {
  FloatMatrix product(left.rows, right.cols());
  multiply(left, right.data(), right.cols(), nullptr, std::numeric_limits<float>::lowest(), product.data());
  return product;
}

// Memberships are a softmax of the logits −p log d². Replaces one sample's memberships with the loss's gradient with
// respect to those logits, and returns the loss.
double to_logit_gradients(std::span<float> memberships, std::span<const int> labels, const Target& target) {
  const auto on_side = [&](int label) { return (label == 0) == (target.label == 0); };
  float side = kLeastDegree<float>;
  float own = kLeastDegree<float>;
  for (std::size_t j = 0; j < labels.size(); ++j) {
    side += on_side(labels[j]) ? memberships[j] : 0;
    own += labels[j] == target.label ? memberships[j] : 0;
  }
  const float trust = side / (side + target.doubt);
  const float other_side = trust;
  const float same_side = trust * (1 - 1 / side) + target.naming / side;
  const float same_class = same_side - target.naming / own;
  for (std::size_t j = 0; j < labels.size(); ++j) {
    const float gradient = memberships[j] * (labels[j] == target.label ? same_class
                                             : on_side(labels[j])      ? same_side
                                                                       : other_side);
    // Denormal numbers would slow every product that follows.
    memberships[j] = std::abs(gradient) < 1e-12F ? 0 : gradient;
  }
  return -std::log(side + target.doubt) - target.naming * std::log(own / side);
}

}  // namespace

Gradient membership_gradient(const Embedding& embedding, const Prototypes& prototypes, const FloatMatrix& samples,
                             std::span<const Target> targets) {
  const Eigen::Index rows = samples.rows();
  const FloatMatrix centres = prototypes.centres.cast<float>();
  FloatMatrix units;
  FloatMatrix points;
  embedding.apply(samples, units, points);
  FloatMatrix distances(rows, centres.rows());
  squared_distances(points.data(), rows, PackedCentres<float>(centres), distances.data());
  FloatMatrix pulls(rows, centres.rows());
  to_memberships(distances.data(), rows, centres.rows(), prototypes.fuzzifier, pulls.data());

  Gradient gradient;
  for (Eigen::Index row = 0; row < rows; ++row) {
    gradient.loss +=
        to_logit_gradients({pulls.row(row).data(), prototypes.labels.size()}, prototypes.labels, targets[row]) / rows;
  }
  // A logit's gradient with respect to the point z is −2p (z − v) / d², and the opposite for the centre v.
  pulls.array() *= static_cast<float>(-2 / (prototypes.fuzzifier - 1) / rows) / (distances.array() + 1e-6F);
  const FloatMatrix point_gradients =
      pulls.rowwise().sum().asDiagonal() * points - dense_product(strided(pulls), centres);
  gradient.centres = pulls.colwise().sum().asDiagonal() * centres - dense_product(strided(pulls).transposed(), points);

  gradient.embedding.projection = dense_product(strided(units).transposed(), point_gradients);
  FloatMatrix unit_gradients = dense_product(strided(point_gradients), embedding.projection.transpose());
  // One where a ReLU unit is rising and zero where it is flat, in a form that Eigen vectorises.
  unit_gradients.array() *= (units.array() * 1e20F).min(1);
  gradient.embedding.weights = dense_product(strided(samples).transposed(), unit_gradients);
  gradient.embedding.bias = FloatVector::Zero(units.cols());
  for (Eigen::Index row = 0; row < rows; ++row) gradient.embedding.bias += unit_gradients.row(row);
  return gradient;
}

Refiner::Refiner(Embedding& embedding, Prototypes& prototypes, float decay)
    : embedding_(embedding), prototypes_(prototypes), decay_(decay) {
  const Eigen::Index size =
      embedding.weights.size() + embedding.bias.size() + embedding.projection.size() + prototypes.centres.size();
  first_moment_.setZero(size);
  second_moment_.setZero(size);
}

double Refiner::step(const FloatMatrix& samples, std::span<const Target> targets, float rate) {
  constexpr float kFirstMomentDecay = 0.9F;
  constexpr float kSecondMomentDecay = 0.99F;
  const Gradient gradient = membership_gradient(embedding_, prototypes_, samples, targets);
  ++steps_;
  const auto stride = static_cast<float>(rate * std::sqrt(1 - std::pow(kSecondMomentDecay, steps_)) /
                                         (1 - std::pow(kFirstMomentDecay, steps_)));

  Eigen::Index offset = 0;
  const auto descend = [&](float* first, const float* gradients, Eigen::Index size, float decay) {
    Eigen::Map<Eigen::ArrayXf> values(first, size);
    // The offset keeps the running means of an idle ReLU unit from decaying into denormal numbers.
    const auto gradient_now = Eigen::Map<const Eigen::ArrayXf>(gradients, size) + 1e-15F;
    auto first_moment = first_moment_.segment(offset, size);
    auto second_moment = second_moment_.segment(offset, size);
    first_moment = kFirstMomentDecay * first_moment + (1 - kFirstMomentDecay) * gradient_now;
    second_moment = kSecondMomentDecay * second_moment + (1 - kSecondMomentDecay) * gradient_now.square();
    values = values * (1 - rate * decay) - stride * first_moment / (second_moment.sqrt() + 1e-8F);
    offset += size;
  };
  descend(embedding_.weights.data(), gradient.embedding.weights.data(), embedding_.weights.size(), decay_);
  descend(embedding_.bias.data(), gradient.embedding.bias.data(), embedding_.bias.size(), 0);
  descend(embedding_.projection.data(), gradient.embedding.projection.data(), embedding_.projection.size(), decay_);
  FloatMatrix centres = prototypes_.centres.cast<float>();
  descend(centres.data(), gradient.centres.data(), centres.size(), 0);
  prototypes_.centres = centres.cast<double>();
  return gradient.loss;
}

}  // namespace kilnsight::fuzzy
