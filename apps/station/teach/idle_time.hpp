#pragma once

#include <functional>

namespace kilnsight::station {

/// Runs `work` and its oneTBB tasks on all cores but one, and only while no other thread wants them. Rethrows what it
/// throws.
void run_in_idle_time(const std::function<void()>& work);

}  // namespace kilnsight::station
