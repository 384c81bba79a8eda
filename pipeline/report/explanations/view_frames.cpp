#include "report/explanations/view_frames.hpp"

#include <algorithm>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

cv::Mat read_view_frame(const Inspector& inspector, const Part& part, const Evidence& view) {
  const auto image = std::ranges::find(part.images, view.file, &ImageFile::name);
  if (image == part.images.end()) return {};
  try {
    const std::vector<cv::Mat> frames = read_frames(image->path, inspector.recipe().capture);
    if (view.page >= std::ssize(frames)) return {};
    return view.size.empty() || frames[view.page].size() == view.size ? frames[view.page] : cv::Mat();
  } catch (const InputError&) {
    return {};
  }
}

std::vector<const Evidence*> views_by_interest(const InspectedPart& inspected) {
  const std::vector<Region>& regions = inspected.record.regions;
  std::vector<const Evidence*> views;
  views.reserve(inspected.views.size());
  for (const Evidence& view : inspected.views) views.push_back(&view);
  std::ranges::stable_sort(views, {}, [&](const Evidence* view) {
    const auto strongest = std::ranges::find_if(regions, [&](const Region& region) { return lies_in(region, *view); });
    return std::pair(strongest - regions.begin(), !view->fault.has_value());
  });
  return views;
}

}  // namespace kilnsight
