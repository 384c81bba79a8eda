#pragma once

#include <map>
#include <string>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// How many parts took each route, and for which reasons.
class RouteCounts {
 public:
  void add(const Record& record);
  std::size_t total() const;
  std::size_t of(Route route) const;
  /// Such as "5 defect, 1 borderline".
  std::string reasons(Route route) const;
  /// Such as "30 parts: 24 accept, 6 review, 0 resample".
  std::string in_words() const;
  /// The accepted parts by grade, shade and calibre; empty for a plant that does not sort by them.
  const std::map<std::string, std::size_t>& boxes() const { return boxes_; }

 private:
  std::map<std::pair<Route, Reason>, std::size_t> counts_;
  std::map<std::string, std::size_t> boxes_;
};

}  // namespace kilnsight
