#pragma once

#include <cstdint>
#include <filesystem>

#include "base/file_descriptor.hpp"

namespace kilnsight::station {

/// The highest id that a result has had, in a small file beside the journal. A journal that was emptied, restored from
/// a backup or parted from its write-ahead log looks sound in itself, but falls short of this mark.
class IdMark {
 public:
  /// Throws PassingFailure if the file cannot be opened or made.
  explicit IdMark(const std::filesystem::path& file);

  std::int64_t value() const { return value_; }
  /// The new mark is on disk when this returns. If it cannot be written, the next call tries again.
  void raise_to(std::int64_t id);

 private:
  FileDescriptor file_;
  std::int64_t value_ = 0;
};

}  // namespace kilnsight::station
