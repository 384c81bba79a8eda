#pragma once

#include "io/datasets/class_numbers.hpp"
#include "io/datasets/listing.hpp"
#include "kilnsight/pipeline/dataset.hpp"

// One reader for each layout of a data set. They throw InputError.
namespace kilnsight {

/// Class folders, directly in `folder` or below train/, val/ and test/ as in MVTec AD. Leaves `part` unset.
std::vector<Example> read_class_folders(const std::filesystem::path& folder, const Listing& listing,
                                        ClassNumbers& classes, const Notify& warn);

/// Whether a folder of this name would be read as a class of defects, and not as good or as a part of some layout.
bool can_name_a_defect(const std::string& folder);

bool is_yolo_layout(const Listing& listing);
/// Leaves `part` unset.
std::vector<Example> read_yolo(const std::filesystem::path& folder, const Listing& listing, ClassNumbers& classes,
                               const Notify& warn);

}  // namespace kilnsight
