#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace kilnsight::cli {

/// A result, to standard output at once. Throws std::system_error if it cannot be written.
void print(std::string_view text);

/// A line to standard error.
void note(const std::string& message);
void warn(const std::string& message);

/// A bar on standard error, if that is a terminal. The functions above write around it.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Shows the share of the work that is done.
  void operator()(double share, std::string_view stage = {});

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_;
};

}  // namespace kilnsight::cli
