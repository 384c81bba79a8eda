#pragma once

#include <mutex>

#include "kilnsight/pipeline/train.hpp"

namespace kilnsight {

/// Tells the caller how far training is, and throws Cancelled once the caller says stop.
class ProgressMeter {
 public:
  explicit ProgressMeter(TrainingCallback callback = {}) : callback_(std::move(callback)) {}

  /// Starts a pass of `steps` steps, which takes this share of all the work.
  void begin(TrainingStage stage, double share, std::size_t steps) {
    progress_ = {stage, end_};
    end_ = std::min(1.0, end_ + share);
    step_ = share / static_cast<double>(steps);
  }

  /// Any thread may call this.
  void step() {
    const std::scoped_lock lock(mutex_);
    progress_.share = std::min(end_, progress_.share + step_);
    cancelled_ = cancelled_ || (callback_ && !callback_(progress_));
    if (cancelled_) throw Cancelled();
  }

 private:
  TrainingCallback callback_;
  std::mutex mutex_;
  TrainingProgress progress_;
  double end_ = 0;
  double step_ = 0;
  bool cancelled_ = false;
};

}  // namespace kilnsight
