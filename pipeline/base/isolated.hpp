#pragma once

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>
#include <type_traits>

namespace kilnsight {

/// Runs all of `work`, even if a task beside it throws or a host program cancels its own. oneTBB would otherwise end
/// the loops within it early and in silence, and it would go on with half of their results.
template <class Work>
void run_whole(const Work& work) {
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::task_group(context).run_and_wait(work);
}

/// As `run_whole`, and a thread that waits for the tasks of `work` starts no other, so memory has a bound.
template <class Work>
auto run_isolated(const Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    tbb::this_task_arena::isolate([&] { run_whole(work); });
  } else {
    std::optional<decltype(work())> result;
    tbb::this_task_arena::isolate([&] { run_whole([&] { result.emplace(work()); }); });
    return std::move(result).value();
  }
}

}  // namespace kilnsight
