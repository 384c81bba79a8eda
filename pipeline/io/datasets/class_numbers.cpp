#include "io/datasets/class_numbers.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

/// Labels are bytes, and training adds classes of its own.
constexpr std::size_t kMaxDefectClasses = 100;

}  // namespace

bool ClassNumbers::is_good(const std::string& name) const {
  const std::string key = name_key(name);
  return key == "good" || (good_class_.empty() ? key == "ok" || key == "normal" : key == good_class_);
}

bool ClassNumbers::marks_good(const std::string& name) const {
  return is_good(name) || name_key(name) == "background" || name == "_background_" || name == "__background__";
}

int ClassNumbers::number(const std::string& name, const std::filesystem::path& folder) {
  const std::string key = name_key(name);
  if (is_good(name)) {
    if (!good_class_.empty() && !good_met_as_.empty() && good_met_as_ != key) {
      throw InputError(folder, fmt::format("training.good_class is {}, but there is a class 'good' too; rename one",
                                           in_quotes(good_class_)));
    }
    good_met_as_ = key;
    return kGood;
  }
  if (key == "unknown")
    throw InputError(folder, "'unknown' is what records call a defect of no trained class; rename that class");
  if (key == "__ignore__")
    throw InputError(folder, "areas marked '__ignore__' cannot be left out; mark them as a defect, or remove them");
  const std::string shown = printable(name);
  const auto found = std::ranges::find(names_, name_key(shown), name_key);
  if (found != names_.end()) return static_cast<int>(found - names_.begin());
  if (names_.size() > kMaxDefectClasses)
    throw InputError(folder, fmt::format("more defect classes than the limit of {}", kMaxDefectClasses));
  names_.push_back(shown);
  return static_cast<int>(names_.size()) - 1;
}

}  // namespace kilnsight
