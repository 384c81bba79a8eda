#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/names.hpp"

// Looking at images without a model. Lines are handed over in the images' order, each with its line break.
namespace kilnsight {

struct DiagnosticsOutput {
  std::function<void(const std::string& lines)> write;
  /// Told of each image that cannot be read; the run goes on.
  Notify warn;
  std::function<void(double share)> progress;
};

/// The recipe's whole-image features as CSV: the file, its folder, then a column for each feature. A row for each page.
void write_feature_table(std::span<const ImageFile> images, const Recipe& recipe, const DiagnosticsOutput& output);

/// A line of measures and advice for each photograph. With a folder, also a picture of each, named NAME.check.jpg.
void check_photographs(std::span<const ImageFile> images, const CaptureOptions& options,
                       const std::optional<std::filesystem::path>& folder, const DiagnosticsOutput& output);

/// A table of the images, parts and marks of each class, as training counts them. With a folder, also a report that
/// shows the marks on the images, below `cautions`. Throws InputError for a bad mask.
void check_dataset(const Dataset& dataset, const Recipe& recipe, Names cautions,
                   const std::optional<std::filesystem::path>& folder, const DiagnosticsOutput& output);

}  // namespace kilnsight
