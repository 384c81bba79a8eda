#include "station/teach/idle_time.hpp"

#include <sched.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <future>
#include <vector>

namespace kilnsight::station {

// oneTBB's own workers move between arenas, and a thread without privileges cannot take its priority back. So the arena
// has room for none of them, and threads of our own fill it.
void run_in_idle_time(const std::function<void()>& work) {
  // Even an idle thread holds its core until the next tick, so one core is left to the parts.
  const int cores = std::max(1, tbb::info::default_concurrency() - 1);
  tbb::task_arena arena(cores, cores);
  const auto idle_thread = [&arena](auto task) {
    return std::async(std::launch::async, [&arena, task] {
      const sched_param no_priority{};
      ::sched_setscheduler(0, SCHED_IDLE, &no_priority);
      arena.execute(task);
    });
  };
  // A helper takes tasks while it waits for its group, which ends when the group's one deferred task is dropped.
  std::vector<tbb::task_group> groups(cores - 1);
  std::vector<std::future<void>> helpers;
  std::vector<tbb::task_handle> holds;
  helpers.reserve(groups.size());
  holds.reserve(groups.size());
  for (tbb::task_group& group : groups) {
    holds.push_back(group.defer([] {}));
    helpers.push_back(idle_thread([&group] { group.wait(); }));
  }
  idle_thread(std::cref(work)).get();
}

}  // namespace kilnsight::station
