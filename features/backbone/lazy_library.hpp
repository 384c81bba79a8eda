#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace kilnsight {

/// A shared library that is loaded only when it is first needed, so that it costs nothing at start-up. It stays loaded.
class LazyLibrary {
 public:
  /// Throws std::runtime_error, naming the Debian package, if it is not installed.
  LazyLibrary(const std::string& file, const std::string& package) : handle_(::dlopen(file.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) throw std::runtime_error(file + " cannot be loaded: install the package " + package);
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const found = ::dlsym(handle_, name);
    if (found == nullptr) throw std::runtime_error(std::string("a library lacks the function ") + name);
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* handle_;
};

}  // namespace kilnsight

/// The library's function, with the type that its header declares.
#define KILNSIGHT_FROM(library, function) (library).find<decltype(function)>(#function)
