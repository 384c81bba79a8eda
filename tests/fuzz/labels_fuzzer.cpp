// Any text is refused with InputError, or gives classes, or marks that have corners and lie within their image. The
// first byte chooses the reader.
#include <cstdint>
#include <cstdlib>

#include "base/files.hpp"
#include "io/datasets/labels/label_text.hpp"
#include "io/datasets/labels/outlines.hpp"
#include "io/datasets/labels/yolo_text.hpp"
#include "io/datasets/masks/legend.hpp"

namespace kilnsight {
namespace {

void check_marks(const Annotation& annotation) {
  const cv::Size image(100, 50);
  for (const MarkOutline& mark : outlines_of(annotation, image)) {
    const bool inside = (mark.extent & cv::Rect({}, image)) == mark.extent;
    if (mark.name.empty() || mark.corners.size() < 3 || mark.extent.empty() || !inside) std::abort();
  }
}

void read_fuzzed(char reader, const std::string& text) {
  if (reader == 'j' || reader == 'x') {
    const auto found = reader == 'j' ? parse_json_labels(text) : parse_xml_labels(text);
    if (found) std::ranges::for_each(found->images, check_marks);
  } else if (reader == 't') {
    check_marks(parse_yolo_labels(text, {{1, "hole"}, {2, "crack"}}, "fuzz"));
  } else if (reader == 'y') {
    yolo_names(parse_yaml(text, "fuzz"), "fuzz");
  } else {
    parse_legend(text, reader == 'm' ? "labelmap.txt" : reader == 'c' ? "_classes.csv" : "label_colors.txt");
  }
}

}  // namespace
}  // namespace kilnsight

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (size > 0) kilnsight::read_fuzzed(bytes.front(), kilnsight::decode_text(bytes.substr(1), "fuzz"));
  return 0;
} catch (const kilnsight::InputError&) {
  return 0;
}
