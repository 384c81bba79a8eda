#pragma once

#include "io/datasets/class_numbers.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

/// For a folder that has images, but neither labels nor the layout of a data set.
struct NotADataset : InputError {
  using InputError::InputError;
};

/// The examples of one data set, and the folder that their names start from.
struct ExampleSet {
  std::filesystem::path folder;
  std::vector<Example> examples;
};

/// Gives each image of a folder, or of a YOLO YAML file, its class, marks and mask. Leaves `part` unset, and the label
/// of an image with marks at any of theirs. Throws InputError.
ExampleSet read_examples(const std::filesystem::path& given, ClassNumbers& classes, const Notify& warn);

}  // namespace kilnsight
