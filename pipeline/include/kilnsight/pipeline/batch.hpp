#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {

struct InspectedPart {
  Part part;
  /// One for each page of each image.
  std::vector<Evidence> views;
  Record record;
};

/// Analyses the part's images and decides. A file that cannot be read gives a `resample` record, not an exception.
InspectedPart inspect_part(const Inspector& inspector, const Part& part);

/// Inspects parts in parallel, and calls `take` for each in the given order, one at a time, as soon as its turn comes.
/// Memory depends on the number of threads, not of parts. An exception from `take` stops the run and is rethrown.
void inspect_parts(const Inspector& inspector, std::span<const Part> parts,
                   const std::function<void(const InspectedPart&)>& take);

/// The paths in a list with one on each line, as `find` or a Windows editor writes it. "-" is standard input.
std::vector<std::filesystem::path> read_path_list(const std::filesystem::path& list);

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

 private:
  std::map<std::pair<Route, Reason>, std::size_t> counts_;
};

}  // namespace kilnsight
