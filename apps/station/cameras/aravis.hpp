#pragma once

#include <arv.h>

#include <memory>
#include <stdexcept>
#include <string>

// Aravis's C interface with destructors and exceptions.
namespace kilnsight::station {

struct Unref {
  void operator()(gpointer object) const { g_object_unref(object); }
};
template <class Object>
using Owned = std::unique_ptr<Object, Unref>;

/// Calls a function whose last parameter is a GError, and throws that as "`what`: its message".
template <class Function, class... Arguments>
auto checked(const std::string& what, Function function, Arguments... arguments) {
  GError* error = nullptr;
  const auto check = [&] {
    const std::unique_ptr<GError, decltype(&g_error_free)> owned(error, g_error_free);
    if (owned) throw std::runtime_error(what + ": " + owned->message);
  };
  if constexpr (std::is_void_v<decltype(function(arguments..., &error))>) {
    function(arguments..., &error);
    check();
  } else {
    const auto result = function(arguments..., &error);
    check();
    return result;
  }
}

}  // namespace kilnsight::station
