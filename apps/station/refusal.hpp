#pragma once

#include <stdexcept>
#include <string>

namespace kilnsight::station {

/// A request that the station did not carry out. Nothing has changed, and the message says why.
struct Refusal : std::runtime_error {
  /// Each has the number of the HTTP status that means the same.
  enum class Cause { invalid = 400, unknown = 404, conflict = 409, busy = 503, storage = 507 };

  Refusal(Cause why, const std::string& message) : std::runtime_error(message), cause(why) {}
  Cause cause;
};

}  // namespace kilnsight::station
