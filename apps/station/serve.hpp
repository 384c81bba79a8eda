#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kilnsight::station {

/// What the command line says. It wins over the settings file.
struct ServeOptions {
  /// May be empty: the station then runs the products of its settings, and those that it is taught.
  std::filesystem::path model;
  std::filesystem::path data;
  std::optional<std::filesystem::path> settings;
  std::optional<int> port;
  std::optional<std::filesystem::path> watch;
  /// `key.path=value` changes to the recipe of every product.
  std::vector<std::string> assignments;
};

/// Runs a station until SIGTERM or SIGINT, then drains its queue. Call it before any other thread is started.
/// Throws InputError for bad settings or models.
void serve(const ServeOptions& options);

}  // namespace kilnsight::station
