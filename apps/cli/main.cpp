#include <fmt/core.h>
#include <malloc.h>
#include <tbb/global_control.h>

#include <csignal>
#include <opencv2/core/utility.hpp>
#include <optional>
#include <sstream>

#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

/// CLI11 would only say that a subcommand is required.
void refuse_unknown_command(CLI::App& app) {
  kilnsight::Names commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  const std::vector<std::string> words = app.remaining();
  if (words.empty()) return;
  throw kilnsight::InputError(fmt::format("{} is no command; the nearest is '{}', and --help lists them all",
                                          kilnsight::in_quotes(words.front()),
                                          kilnsight::nearest_name(words.front(), commands)));
}

int run(int argc, char** argv) {
  CLI::App app("Inspects ceramic surfaces, and routes each part to accept, review or resample.", "kilnsight");
  app.set_version_flag("--version", "kilnsight " KILNSIGHT_VERSION);
  app.require_subcommand(1)->fallthrough();
  std::optional<tbb::global_control> threads;
  app.add_option_function<int>(
         "-j,--threads", [&](int count) { threads.emplace(tbb::global_control::max_allowed_parallelism, count); },
         "Threads to use (default: all cores)")
      ->check(CLI::PositiveNumber);
  kilnsight::cli::add_init(app);
  kilnsight::cli::add_check(app);
  kilnsight::cli::add_calibrate(app);
  kilnsight::cli::add_train(app);
  kilnsight::cli::add_inspect(app);
  kilnsight::cli::add_evaluate(app);
  kilnsight::cli::add_explain(app);
  kilnsight::cli::add_relight(app);
  kilnsight::cli::add_features(app);
  kilnsight::cli::add_table(app);
#ifdef KILNSIGHT_STATION
  kilnsight::cli::add_serve(app);
#endif

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app.get_subcommands().empty()) refuse_unknown_command(app);
    std::ostringstream help;
    if (app.exit(error, help) != 0) return kBadInput;
    kilnsight::cli::print(help.str());
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  // A closed pipe is then a failed write like any other.
  std::signal(SIGPIPE, SIG_IGN);
  // Kilnsight divides the work itself; OpenCV's own threads would compete with it, and ignore -j.
  cv::setNumThreads(0);
  // One frame's planes then serve the next, where the kernel would clear fresh pages for each.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  try {
    return run(argc, argv);
  } catch (const kilnsight::InputError& error) {
    kilnsight::cli::note(std::string("kilnsight: ") + error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    kilnsight::cli::note(std::string("kilnsight: ") + error.what());
    return kFailure;
  }
}
