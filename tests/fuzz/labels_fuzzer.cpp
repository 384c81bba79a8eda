// Any text is refused with InputError, or gives YOLO names, or marks of known classes that lie near the image.
#include <cstdint>
#include <cstdlib>
#include <opencv2/core.hpp>

#include "base/files.hpp"
#include "io/datasets/yolo_text.hpp"
#include "kilnsight/pipeline/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace kilnsight;
  const std::string text = decode_text({reinterpret_cast<const char*>(data), size}, "fuzz");
  if (text.find(':') != std::string::npos) {
    parse_yolo_names(text, "fuzz");
    return 0;
  }
  for (const Mark& mark : parse_yolo_labels(text, {{1, "hole"}, {2, "crack"}}, "fuzz")) {
    const bool known = mark.label == 1 || mark.label == 2;
    if (!known || mark.polygon.size() < 3 || !cv::checkRange(mark.polygon, true, nullptr, -1, 2)) std::abort();
  }
  return 0;
} catch (const kilnsight::InputError&) {
  return 0;
}
