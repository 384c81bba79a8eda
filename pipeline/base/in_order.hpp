#pragma once

#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "base/isolated.hpp"

namespace kilnsight {

/// Calls `work(index)` in parallel for each index below `count`, and `take(index, result)` in order, one at a time.
/// Only a few results for each thread exist at once. An exception from either stops the run and is rethrown.
template <class Work, class Take>
void work_in_order(std::size_t count, const Work& work, const Take& take) {
  using Result = std::pair<std::size_t, std::invoke_result_t<Work, std::size_t>>;
  // Enough that one slow image does not leave the other threads idle.
  constexpr std::size_t kResultsPerThread = 4;
  const std::size_t threads =
      std::min<std::size_t>(tbb::this_task_arena::max_concurrency(),
                            tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));

  std::size_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next == count ? next : next++;
  };
  // Isolated, or a thread that waits for its own image's strips would start on another image, and hold both.
  const auto run = [&](std::size_t index) { return run_isolated([&] { return Result(index, work(index)); }); };
  const auto hand_over = [&](Result result) { run_isolated([&] { take(result.first, std::move(result.second)); }); };
  // A host program that cancels its own tasks must not end this run half done.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_pipeline(kResultsPerThread * threads,
                         tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
                             tbb::make_filter<std::size_t, Result>(tbb::filter_mode::parallel, run) &
                             tbb::make_filter<Result, void>(tbb::filter_mode::serial_in_order, hand_over),
                         context);
}

}  // namespace kilnsight
