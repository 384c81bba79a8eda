#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace kilnsight {

/// Runs `check` with the vector kernels of each instruction set that this processor has.
template <class Check>
void on_every_target(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kilnsight
