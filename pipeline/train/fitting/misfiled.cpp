#include "train/fitting/misfiled.hpp"

#include <map>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

struct MisfiledOptions {
  /// At least this share of the good frames is taken to be good.
  double bulk = 0.8;
  /// Of gradient descent, for the member that judges the others.
  int steps = 600;
  /// A misfiled frame stands this far, in log-odds, over the usual one of those others: that at this quantile.
  double gap = 13;
  double usual = 0.4;
};
constexpr MisfiledOptions kMisfiled;

std::map<int, float> good_frame_scores(const TrainingContext& context, const Member& member,
                                       const Preprocessing& preprocessing, std::span<const Bag> bags) {
  Predictor predictor(member);
  std::map<int, float> scores;
  for (const Bag& bag : bags) {
    if (bag.label == kGood && !bag.ordinary && context.frames[bag.scene.frame].good())
      scores[bag.scene.frame] = strongest_score(predictor, preprocessing, bag);
  }
  return scores;
}

float score_at(double quantile, const std::map<int, float>& by_frame) {
  std::vector<float> scores;
  scores.reserve(by_frame.size());
  for (const auto& [frame, score] : by_frame) scores.push_back(score);
  return fuzzy::quantile(scores, quantile);
}

}  // namespace

// Such frames hide each other from any classifier that has learned one of them. So all the likeliest are set aside at
// once, and are judged by a member that learns from the rest.
std::set<int> find_misfiled(const TrainingContext& context, const Classifier& miner, std::span<Bag> bags) {
  const Preprocessing& preprocessing = miner.preprocessing;
  const std::map<int, float> first = good_frame_scores(context, miner.members.front(), preprocessing, bags);
  if (kMisfiled.bulk * static_cast<double>(first.size()) < kEnoughGoodImages) return {};
  const float top_of_bulk = score_at(kMisfiled.bulk, first);
  const auto trusted = [&](const Bag& bag) {
    const auto found = first.find(bag.scene.frame);
    return bag.label != kGood || found == first.end() || found->second <= top_of_bulk;
  };
  const std::span<const Bag> set_aside(std::stable_partition(bags.begin(), bags.end(), trusted), bags.end());
  if (set_aside.empty()) return {};
  const Member judge = train_member(context, {bags.first(bags.size() - set_aside.size()), preprocessing, kNoFold,
                                              kMisfiled.steps, *ClassifierOptions().fuzzifier});

  const std::map<int, float> judged = good_frame_scores(context, judge, preprocessing, set_aside);
  const double plain = score_at(kMisfiled.usual, judged) + kMisfiled.gap;
  std::set<int> misfiled;
  for (const auto& [frame, score] : judged) {
    if (score > plain) misfiled.insert(frame);
  }
  return misfiled;
}

}  // namespace kilnsight
