#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "train/fitting/prior_training.hpp"

namespace kilnsight {
namespace {

/// Every third frame is defective, which raises its score by 2 and its first feature by `roughness`.
TrainedPrior prior_of_frames(double roughness) {
  cv::RNG random(7);
  std::vector<std::vector<float>> extremes(600, std::vector<float>(20));
  std::vector<PriorSample> samples;
  samples.reserve(extremes.size());
  for (int k = 0; k < std::ssize(extremes); ++k) {
    const bool good = k % 3 != 0;
    for (float& value : extremes[k]) value = static_cast<float>(random.gaussian(1));
    extremes[k][0] += good ? 0 : static_cast<float>(roughness);
    samples.push_back({extremes[k], random.gaussian(2) + (good ? 0 : 2), good, k % 5});
  }
  return train_prior(samples);
}

TEST(SurfacePrior, LearnsWhatGoesWithDefectsButNeverOutweighsAPlainOne) {
  const SurfacePrior prior = prior_of_frames(1).prior.value();
  std::vector<float> surface(20);
  EXPECT_NEAR(prior.log_odds(surface), 0, 0.5);
  // Score and feature each part the classes by one standard deviation, so the best sum weighs them alike.
  surface[0] = 1;
  EXPECT_NEAR(prior.log_odds(surface), 2, 1);
  surface[0] = -1000;
  EXPECT_GE(prior.log_odds(surface), -6);
}

TEST(SurfacePrior, IsLeftOutWhereTheSurfaceTellsNothing) {
  const TrainedPrior trained = prior_of_frames(0);
  EXPECT_FALSE(trained.prior);
  EXPECT_EQ(trained.held_out, std::vector<double>(600));
}

}  // namespace
}  // namespace kilnsight
