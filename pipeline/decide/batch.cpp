#include "kilnsight/pipeline/inspector.hpp"

#include "base/in_order.hpp"

namespace kilnsight {

InspectedPart inspect_part(const Inspector& inspector, const Part& part) {
  InspectedPart inspected{.part = part};
  for (const ImageFile& image : part.images) {
    for (Evidence& page : inspector.analyse_file(image)) inspected.views.push_back(std::move(page));
  }
  inspected.record = inspector.decide(part.id, inspected.views);
  return inspected;
}

void inspect_parts(const Inspector& inspector, std::span<const Part> parts,
                   const std::function<void(const InspectedPart&)>& take) {
  work_in_order(
      parts.size(), [&](std::size_t index) { return inspect_part(inspector, parts[index]); },
      [&](std::size_t, const InspectedPart& inspected) { take(inspected); });
}

}  // namespace kilnsight
