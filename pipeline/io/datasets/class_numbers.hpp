#pragma once

#include <filesystem>

#include "io/datasets/naming.hpp"

namespace kilnsight {

/// Numbers classes as they are met, whatever their case; kGood is the good class under any of its names.
class ClassNumbers {
 public:
  explicit ClassNumbers(const std::string& good_class) : good_class_(name_key(good_class)) {}

  bool is_good(const std::string& name) const;
  /// Labels have one more name for good surface, which a folder's could not be trusted to mean.
  bool marks_good(const std::string& name) const;
  std::string good_name() const { return good_class_.empty() ? "good" : good_class_; }
  /// `folder` is the data set, for errors.
  int number(const std::string& name, const std::filesystem::path& folder);
  const Names& names() const { return names_; }

 private:
  std::string good_class_;
  std::string good_met_as_;
  Names names_ = {"good"};
};

}  // namespace kilnsight
