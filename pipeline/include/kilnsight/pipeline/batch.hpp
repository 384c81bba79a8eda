#pragma once

#include <functional>
#include <span>
#include <string>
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

}  // namespace kilnsight
