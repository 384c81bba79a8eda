#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <system_error>

namespace kilnsight::cli {
namespace {

std::mutex console_mutex;
/// The bar on the terminal's last line; empty if there is none.
std::string shown_bar;

void erase_bar() {
  if (!shown_bar.empty()) std::fputs("\r\x1b[K", stderr);
}

void draw_bar() { std::fputs(shown_bar.c_str(), stderr); }

}  // namespace

void print(std::string_view text) {
  static const bool shares_terminal = ::isatty(STDOUT_FILENO) != 0;
  const std::scoped_lock lock(console_mutex);
  if (shares_terminal) erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
  if (shares_terminal) draw_bar();
}

void note(const std::string& message) {
  const std::scoped_lock lock(console_mutex);
  erase_bar();
  std::fputs((message + '\n').c_str(), stderr);
  draw_bar();
}

void warn(const std::string& message) { note("kilnsight: warning: " + message); }

ProgressBar::~ProgressBar() {
  const std::scoped_lock lock(console_mutex);
  erase_bar();
  shown_bar.clear();
}

void ProgressBar::operator()(double share, std::string_view stage) {
  using namespace std::chrono_literals;
  constexpr int kBarWidth = 30;
  static const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  const Clock::time_point now = Clock::now();
  if (!on_terminal || now - drawn_ < 100ms) return;
  drawn_ = now;

  share = std::clamp(share, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(share * kBarWidth), '#');
  std::string bar = fmt::format("{} [{:.<{}}] {:3.0f}%", label_, done, kBarWidth, 100 * share);
  if (!stage.empty()) bar += fmt::format(", {}", stage);
  if (const std::chrono::duration<double> spent = now - start_; spent > 2s && share > 0.02) {
    bar += fmt::format(", about {:.0f} s left", spent.count() * (1 - share) / share);
  }
  const std::scoped_lock lock(console_mutex);
  erase_bar();
  shown_bar = std::move(bar);
  draw_bar();
}

}  // namespace kilnsight::cli
