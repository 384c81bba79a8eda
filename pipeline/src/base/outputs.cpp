#include "kilnsight/pipeline/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_output(const fs::path& path, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot write " + printable(path.string()));
}

/// Writes a byte, since permissions alone do not show a full disk or a file system that takes no files.
void try_output_folder(const fs::path& folder, const fs::path& output) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) refuse_output(output, error.value());

  std::string probe = folder / ".kilnsight-XXXXXX";
  const int descriptor = ::mkstemp(probe.data());
  if (descriptor < 0) refuse_output(output, errno);
  ::unlink(probe.c_str());
  const int cause = ::write(descriptor, "", 1) == 1 ? 0 : errno;
  ::close(descriptor);
  if (cause != 0) refuse_output(output, cause);
}

}  // namespace

void prepare_output_file(const fs::path& file) {
  std::error_code missing;
  const fs::file_status status = fs::status(file, missing);
  if (fs::is_directory(status) || !file.has_filename()) refuse_output(file, EISDIR);
  if (fs::exists(status) && ::access(file.c_str(), W_OK) != 0) refuse_output(file, errno);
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
