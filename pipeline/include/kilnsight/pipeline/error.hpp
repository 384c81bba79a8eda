#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace kilnsight {

/// A bad recipe, model, data set, table or image. The message names the file and the cause, and is always `printable`.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::string_view message);
  InputError(const std::filesystem::path& file, std::string_view cause)
      : InputError((file.string() + ": ").append(cause)) {}
};

}  // namespace kilnsight
