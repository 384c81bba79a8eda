#include "base/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "base/file_descriptor.hpp"
#include "base/text.hpp"
#include "base/write_failure.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

/// Writes a byte, since permissions alone do not show a full disk or a file system that takes no files.
void try_output_folder(const fs::path& folder, const fs::path& output) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(output, error.value());

  std::string probe = folder / ".kilnsight-XXXXXX";
  const FileDescriptor file(::mkstemp(probe.data()));
  require_written(file.is_open(), output);
  ::unlink(probe.c_str());
  require_written(::write(file.get(), "", 1) == 1, output);
}

}  // namespace

void prepare_output_file(const fs::path& file) {
  std::error_code missing;
  const fs::file_status status = fs::status(file, missing);
  if (fs::is_directory(status) || !file.has_filename()) fail_to_write(file, EISDIR);
  if (fs::exists(status) && ::access(file.c_str(), W_OK) != 0) fail_to_write(file, errno);
  if (!fs::is_other(status)) try_output_folder(fs::absolute(file).parent_path(), file);
}

void prepare_output_folder(const fs::path& folder) { try_output_folder(folder, folder); }

fs::path place_below(const fs::path& folder, const fs::path& name) {
  const fs::path root = fs::canonical(folder);
  fs::path place = root;
  for (const fs::path& step : name.relative_path()) {
    if (step != "." && step != "..") place /= step;
  }
  const fs::path parent = fs::weakly_canonical(place.parent_path());
  if (std::ranges::mismatch(root, parent).in1 != root.end()) {
    throw std::system_error(std::make_error_code(std::errc::operation_not_permitted),
                            "a link leads " + printable(place.string()) + " out of " + printable(folder.string()));
  }
  fs::create_directories(parent);
  return parent / place.filename();
}

}  // namespace kilnsight
