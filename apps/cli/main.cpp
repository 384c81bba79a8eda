#include <fmt/core.h>
#include <tbb/global_control.h>

#include <optional>

#include "commands.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

int run(int argc, char** argv) {
  CLI::App app("Inspects ceramic surfaces, and routes each part to accept, review or resample.", "kilnsight");
  app.set_version_flag("--version", "kilnsight " KILNSIGHT_VERSION);
  app.require_subcommand(1)->fallthrough();
  std::optional<tbb::global_control> threads;
  app.add_option_function<int>(
         "-j,--threads", [&](int count) { threads.emplace(tbb::global_control::max_allowed_parallelism, count); },
         "Threads to use (default: all cores)")
      ->check(CLI::PositiveNumber);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const kilnsight::InputError& error) {
    fmt::print(stderr, "kilnsight: {}\n", error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kilnsight: {}\n", error.what());
    return kFailure;
  }
}
