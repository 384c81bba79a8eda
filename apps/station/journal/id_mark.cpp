#include "station/journal/id_mark.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstring>

#include "station/journal/database.hpp"
#include "station/log.hpp"

namespace kilnsight::station {
namespace {

/// With a fixed width the mark is rewritten in place, which needs no free space and cannot be torn.
constexpr int kMarkDigits = 19;

}  // namespace

IdMark::IdMark(const std::filesystem::path& file) : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)) {
  std::array<char, kMarkDigits> text{};
  if (!file_.is_open() || ::read(file_.get(), text.data(), text.size()) < 0) {
    throw PassingFailure(fmt::format("{}: {}", file.filename().string(), std::strerror(errno)));
  }
  std::from_chars(text.begin(), text.end(), value_);
}

void IdMark::raise_to(std::int64_t id) {
  if (id <= value_) return;
  const std::string text = fmt::format("{:0{}}\n", id, kMarkDigits);
  if (::pwrite(file_.get(), text.data(), text.size(), 0) == std::ssize(text) && ::fdatasync(file_.get()) == 0) {
    value_ = id;
  } else {
    log_warning(fmt::format("the last result's id cannot be noted: {}", std::strerror(errno)));
  }
}

}  // namespace kilnsight::station
