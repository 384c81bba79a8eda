#include "train/fitting/prior_training.hpp"

#include <Eigen/Cholesky>
#include <map>

#include "base/statistics.hpp"
#include "train/fitting/member_training.hpp"

namespace kilnsight {
namespace {

struct PriorOptions {
  /// Added to the diagonal of the features' correlations, since there are hardly more defective frames than features.
  double ridge = 0.5;
  /// In the features' own units, so that one that never varied gets no weight.
  double least_spread = 0.01;
  /// In standard deviations. No look of the whole surface then outweighs a plain defect.
  double limit = 1.5;
  /// The log-odds for each standard deviation that are tried.
  std::array<double, 4> gains{1, 2, 3, 4};
  /// In the area under the ROC curve. A smaller gain may be chance.
  double least_benefit = 0.002;
};
constexpr PriorOptions kPrior;

// Fisher's discriminant, in standard deviations from the usual good frame.
SurfacePrior fit_discriminant(std::span<const PriorSample> samples, int held_out_fold) {
  fuzzy::Matrix rows(std::ssize(samples), std::ssize(samples.front().extremes));
  std::vector<int> good;
  std::vector<int> defective;
  for (int k = 0; k < rows.rows(); ++k) {
    rows.row(k) = fuzzy::FloatVector::Map(samples[k].extremes.data(), rows.cols()).cast<double>();
    if (samples[k].fold != held_out_fold) (samples[k].good ? good : defective).push_back(k);
  }
  if (good.empty() || defective.empty()) return {fuzzy::Vector::Zero(rows.cols())};
  const fuzzy::Vector usual = rows(good, Eigen::all).colwise().mean();
  const fuzzy::Vector flawed = rows(defective, Eigen::all).colwise().mean();
  fuzzy::Matrix within(good.size() + defective.size(), rows.cols());
  within << rows(good, Eigen::all).rowwise() - usual, rows(defective, Eigen::all).rowwise() - flawed;

  const fuzzy::Matrix covariance = within.transpose() * within / within.rows();
  fuzzy::Matrix shrunk = covariance;
  shrunk.diagonal().array() += kPrior.ridge * (covariance.diagonal().array().sqrt() + kPrior.least_spread).square();
  fuzzy::Vector weights = shrunk.llt().solve((flawed - usual).transpose()).transpose();
  weights /= std::sqrt(weights.dot(weights * covariance)) + 1e-9;
  return {weights, -weights.dot(usual), kPrior.limit};
}

}  // namespace

TrainedPrior train_prior(std::span<const PriorSample> samples) {
  std::map<int, SurfacePrior> without_fold;
  std::vector<double> deviations;
  deviations.reserve(samples.size());
  for (const PriorSample& sample : samples) {
    if (!without_fold.contains(sample.fold)) without_fold[sample.fold] = fit_discriminant(samples, sample.fold);
    deviations.push_back(without_fold[sample.fold].log_odds(sample.extremes));
  }
  const auto ranking = [&](double gain) {
    std::vector<double> good;
    std::vector<double> defective;
    for (std::size_t k = 0; k < samples.size(); ++k)
      (samples[k].good ? good : defective).push_back(samples[k].score + gain * deviations[k]);
    return area_under_roc(good, defective);
  };
  const double gain = *std::ranges::max_element(kPrior.gains, {}, ranking);
  if (ranking(gain) < ranking(0) + kPrior.least_benefit) return {std::nullopt, std::vector<double>(samples.size())};

  for (double& deviation : deviations) deviation *= gain;
  const SurfacePrior all = fit_discriminant(samples, kNoFold);
  return {SurfacePrior{gain * all.weights, gain * all.offset, gain * all.limit}, std::move(deviations)};
}

}  // namespace kilnsight
