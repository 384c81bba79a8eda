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

// Memberships are a softmax of the logits −p log d². Replaces one sample's memberships with the loss's slope with
// respect to those logits, and returns the loss.
double to_logit_slopes(std::span<float> memberships, std::span<const int> labels, const Lesson& lesson) {
  const auto on_side = [&](int label) { return (label == 0) == (lesson.label == 0); };
  float side = kLeastDegree<float>;
  float own = kLeastDegree<float>;
  for (std::size_t j = 0; j < labels.size(); ++j) {
    side += on_side(labels[j]) ? memberships[j] : 0;
    own += labels[j] == lesson.label ? memberships[j] : 0;
  }
  const float trust = side / (side + lesson.doubt);
  const float other_side = trust;
  const float same_side = trust * (1 - 1 / side) + lesson.naming / side;
  const float same_class = same_side - lesson.naming / own;
  for (std::size_t j = 0; j < labels.size(); ++j) {
    const float slope = memberships[j] * (labels[j] == lesson.label ? same_class
                                          : on_side(labels[j])      ? same_side
                                                                    : other_side);
    // Denormal numbers would slow every product that follows.
    memberships[j] = std::abs(slope) < 1e-12F ? 0 : slope;
  }
  return -std::log(side + lesson.doubt) - lesson.naming * std::log(own / side);
}

}  // namespace

Gradient membership_gradient(const Embedding& embedding, const Prototypes& prototypes, const FloatMatrix& samples,
                             std::span<const Lesson> lessons) {
  const Eigen::Index rows = samples.rows();
  const FloatMatrix centres = prototypes.centres.cast<float>();
  FloatMatrix ramps;
  FloatMatrix points;
  embedding.apply(samples, ramps, points);
  FloatMatrix distances(rows, centres.rows());
  squared_distances(points.data(), rows, PackedCentres<float>(centres), distances.data());
  FloatMatrix pulls(rows, centres.rows());
  to_memberships(distances.data(), rows, centres.rows(), prototypes.fuzzifier, pulls.data());

  Gradient gradient;
  for (Eigen::Index row = 0; row < rows; ++row) {
    gradient.loss +=
        to_logit_slopes({pulls.row(row).data(), prototypes.labels.size()}, prototypes.labels, lessons[row]) / rows;
  }
  // A logit's slope with respect to the point z is −2p (z − v) / d², and the opposite for the centre v.
  pulls.array() *= static_cast<float>(-2 / (prototypes.fuzzifier - 1) / rows) / (distances.array() + 1e-6F);
  const FloatMatrix point_slopes = pulls.rowwise().sum().asDiagonal() * points - dense_product(strided(pulls), centres);
  gradient.centres = pulls.colwise().sum().asDiagonal() * centres - dense_product(strided(pulls).transposed(), points);

  gradient.embedding.projection = dense_product(strided(ramps).transposed(), point_slopes);
  FloatMatrix ramp_slopes = dense_product(strided(point_slopes), embedding.projection.transpose());
  // One where a ramp is rising and zero where it is flat, in a form that Eigen vectorises.
  ramp_slopes.array() *= (ramps.array() * 1e20F).min(1);
  gradient.embedding.weights = dense_product(strided(samples).transposed(), ramp_slopes);
  gradient.embedding.bias = FloatVector::Zero(ramps.cols());
  for (Eigen::Index row = 0; row < rows; ++row) gradient.embedding.bias += ramp_slopes.row(row);
  return gradient;
}

Refiner::Refiner(Embedding& embedding, Prototypes& prototypes, float decay)
    : embedding_(embedding), prototypes_(prototypes), decay_(decay) {
  const Eigen::Index size =
      embedding.weights.size() + embedding.bias.size() + embedding.projection.size() + prototypes.centres.size();
  slope_.setZero(size);
  power_.setZero(size);
}

double Refiner::step(const FloatMatrix& samples, std::span<const Lesson> lessons, float rate) {
  constexpr float kSlopeMemory = 0.9F;
  constexpr float kPowerMemory = 0.99F;
  const Gradient gradient = membership_gradient(embedding_, prototypes_, samples, lessons);
  ++steps_;
  const auto stride =
      static_cast<float>(rate * std::sqrt(1 - std::pow(kPowerMemory, steps_)) / (1 - std::pow(kSlopeMemory, steps_)));

  Eigen::Index offset = 0;
  const auto descend = [&](float* first, const float* slopes, Eigen::Index size, float decay) {
    Eigen::Map<Eigen::ArrayXf> values(first, size);
    // The offset keeps the running means of an idle ramp from decaying into denormal numbers.
    const auto slope_now = Eigen::Map<const Eigen::ArrayXf>(slopes, size) + 1e-15F;
    auto slope = slope_.segment(offset, size);
    auto power = power_.segment(offset, size);
    slope = kSlopeMemory * slope + (1 - kSlopeMemory) * slope_now;
    power = kPowerMemory * power + (1 - kPowerMemory) * slope_now.square();
    values = values * (1 - rate * decay) - stride * slope / (power.sqrt() + 1e-8F);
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
