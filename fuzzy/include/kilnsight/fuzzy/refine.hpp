#pragma once

#include <span>

#include "kilnsight/fuzzy/embedding.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"

namespace kilnsight::fuzzy {

/// What a sample teaches. Class 0 is the normal class, and every other is a kind of fault.
struct Target {
  int label = 0;
  /// The weight of naming the right fault, beside that of telling a fault from normal.
  float naming = 0;
  /// A sample whose right membership is far below this is taken for mislabelled, and teaches little.
  float doubt = 0;
};

/// The mean loss of a batch, and its gradient with respect to each parameter.
struct Gradient {
  double loss = 0;
  Embedding embedding;
  FloatMatrix centres;
};

/// For a sample with membership s on its side (normal or faulty) and u in its class, the loss is
/// −log(s + doubt) − naming · log(u / s).
Gradient membership_gradient(const Embedding& embedding, const Prototypes& prototypes, const FloatMatrix& samples,
                             std::span<const Target> targets);

/// Moves an embedding and its prototypes down that gradient, by Adam with weight decay.
class Refiner {
 public:
  /// Both must outlive the refiner, and keep their sizes.
  Refiner(Embedding& embedding, Prototypes& prototypes, float decay);

  /// Returns the batch's loss before the step.
  double step(const FloatMatrix& samples, std::span<const Target> targets, float rate);

 private:
  Embedding& embedding_;
  Prototypes& prototypes_;
  float decay_;
  int steps_ = 0;
  /// Running means of each parameter's gradient and of its square.
  Eigen::ArrayXf first_moment_;
  Eigen::ArrayXf second_moment_;
};

}  // namespace kilnsight::fuzzy
