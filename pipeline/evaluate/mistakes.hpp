#pragma once

#include "kilnsight/pipeline/evaluation.hpp"

namespace kilnsight {

inline bool is_truly_good(const Outcome& outcome) { return outcome.truth == "good"; }

inline bool is_escape(const Outcome& outcome) {
  return !is_truly_good(outcome) && outcome.record.route == Route::accept;
}

inline bool is_false_reject(const Outcome& outcome) {
  return is_truly_good(outcome) && (outcome.record.reason == Reason::defect || outcome.record.route == Route::reject);
}

}  // namespace kilnsight
