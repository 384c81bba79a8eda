#pragma once

#include <filesystem>
#include <vector>

#include "kilnsight/pipeline/parts.hpp"
#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// Puts images into FOLDER/<route>/, and accepted ones into a folder for their grade, shade and calibre below that,
/// under the names that their records show. It never overwrites or removes a file: where a name is taken by other
/// content, the new file gets a number.
class Sorter {
 public:
  enum class Method { copy, link };

  /// Throws if the folder cannot be written.
  Sorter(const std::filesystem::path& folder, Method method, Notify warn);

  /// Takes out of `parts`, with a warning, what an earlier run sorted into a folder below the `given` paths.
  /// Sorted images that are themselves among the given paths stay.
  void leave_out_sorted(const std::vector<std::filesystem::path>& given, std::vector<Part>& parts) const;

  /// Throws if a write fails. An image that cannot be read gets a warning.
  void add(const Part& part, const Record& record) const;

 private:
  bool holds(const std::filesystem::path& path) const;
  void add(const ImageFile& image, const std::filesystem::path& bin) const;

  std::filesystem::path folder_;
  /// Where earlier runs put accepted images, below the folder.
  std::vector<std::filesystem::path> accepted_bins_;
  Method method_;
  Notify warn_;
};

}  // namespace kilnsight
