#pragma once

#include <stdexcept>
#include <string>

namespace kilnsight::station {

/// A request that the station did not carry out. Nothing has changed, and the message says why.
class Refusal : public std::runtime_error {
 public:
  enum class Cause { invalid, unknown, conflict, busy, storage };

  Refusal(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace kilnsight::station
