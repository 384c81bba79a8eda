#pragma once

#include <memory>
#include <optional>
#include <string>

namespace re2 {
class RE2;
}

namespace kilnsight {

/// `parts.pattern`, compiled. An empty pattern matches nothing.
class PartPattern {
 public:
  /// Throws InputError unless it is a regular expression with a group.
  explicit PartPattern(const std::string& pattern);
  ~PartPattern();

  /// The first group of the first match in an image's name, unless it is empty.
  std::optional<std::string> id_in(const std::string& name) const;

 private:
  std::unique_ptr<re2::RE2> expression_;
};

}  // namespace kilnsight
