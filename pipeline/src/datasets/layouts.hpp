#pragma once

#include "datasets/listing.hpp"
#include "kilnsight/pipeline/dataset.hpp"

// One reader for each layout of a data set. They throw InputError.
namespace kilnsight {

/// Numbers classes as they are met, whatever their case; kGood is the good class under any of its names.
class ClassNumbers {
 public:
  explicit ClassNumbers(const std::string& good_class) : good_class_(lower_case(good_class)) {}

  bool is_good(const std::string& name) const;
  /// `folder` is the data set, for errors.
  int number(const std::string& name, const std::filesystem::path& folder);
  const Names& names() const { return names_; }

 private:
  std::string good_class_;
  std::string good_met_as_;
  Names names_ = {"good"};
};

/// Class folders, directly in `folder` or below train/, val/ and test/ as in MVTec AD. Leaves `part` unset.
std::vector<Example> read_class_folders(const std::filesystem::path& folder, const Listing& listing,
                                        ClassNumbers& classes, const Notify& warn);

bool is_yolo_layout(const Listing& listing);
/// Leaves `part` unset.
std::vector<Example> read_yolo(const std::filesystem::path& folder, const Listing& listing, ClassNumbers& classes,
                               const Notify& warn);

/// The marks in a YOLO label file, labelled with its own class numbers, which must be keys of `names`.
std::vector<Mark> parse_yolo_labels(const std::string& text, const std::map<int, std::string>& names,
                                    const std::string& source);
/// The `names` of a data.yaml.
std::map<int, std::string> parse_yolo_names(const std::string& yaml, const std::string& source);

}  // namespace kilnsight
