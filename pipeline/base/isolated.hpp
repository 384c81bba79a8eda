#pragma once

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>

namespace kilnsight {

/// Runs `work` apart from the caller's oneTBB tasks. A thread that waits for its tasks starts no other, so memory has a
/// bound; and a host program that cancels its own tasks does not leave this work half done.
template <class Work>
auto run_isolated(const Work& work) {
  std::optional<decltype(work())> result;
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::task_group(context).run_and_wait([&] { result.emplace(work()); }); });
  return std::move(result).value();
}

}  // namespace kilnsight
