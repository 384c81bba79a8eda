#pragma once

#include <stdexcept>

namespace kilnsight {

/// A bad recipe, model, data set, table or image. The message names the file and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kilnsight
