#pragma once

#include "kilnsight/fuzzy/refine.hpp"
#include "train/fitting/member_training.hpp"

namespace kilnsight {

/// Prepared cells, and what each teaches.
struct Batch {
  fuzzy::FloatMatrix features;
  std::vector<fuzzy::Target> targets;

  std::vector<int> labels() const;
};

/// Draws batches from a member's bags: each defect, and each image's hardest cells, as often as any other's.
class Sampler {
 public:
  Sampler(const TrainingContext& context, const MemberOptions& options);

  /// Puts each bag's most defective cells first.
  void rechoose(const Member& member);

  /// Random cells, with noise on every feature so that no member leans on a few, or on the quirks of one image.
  Batch draw(int count);

  /// Up to `each` cells of every class, none twice.
  Batch spread(std::size_t each) const;

 private:
  using Cell = std::pair<const Bag*, int>;
  struct Choice {
    const Bag* bag;
    std::vector<int> order;

    int kept() const;
  };

  int below(std::size_t count) { return random_.uniform(0, static_cast<int>(count)); }
  const std::vector<Choice>& source_at(double place);
  Batch gather(std::span<const Cell> cells) const;

  std::span<const TrainingFrame> frames_;
  const Preprocessing& preprocessing_;
  int width_;
  int unknown_;
  std::vector<Choice> ordinary_;
  std::vector<std::vector<Choice>> by_class_;
  /// The trained defect classes, each as many times as it is to be drawn.
  std::vector<int> real_classes_;
  cv::RNG random_;
  fuzzy::FloatVector noise_;
};

}  // namespace kilnsight
