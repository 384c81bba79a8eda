#include "config/part_pattern.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

PartPattern::PartPattern(const std::string& pattern) {
  if (pattern.empty()) return;
  expression_ = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!expression_->ok()) {
    throw InputError(in_quotes(pattern) + " is not a regular expression: " + expression_->error());
  }
  if (expression_->NumberOfCapturingGroups() == 0) {
    throw InputError(in_quotes(pattern) + " has no group; put brackets round the part's id, as in '([^/]+)__'");
  }
}

PartPattern::~PartPattern() = default;

std::optional<std::string> PartPattern::id_in(const std::string& name) const {
  std::string id;
  if (!expression_ || !RE2::PartialMatch(name, *expression_, &id) || id.empty()) return std::nullopt;
  return id;
}

}  // namespace kilnsight
