#include "station/service/analysis.hpp"

#include <opencv2/core.hpp>

#include "station/journal/intake.hpp"

namespace kilnsight::station {
namespace {

Fingerprint pixels_print(const cv::Mat& pixels) {
  Fingerprint print = pixels.type();
  for (int y = 0; y < pixels.rows; ++y) {
    print = fingerprint({pixels.ptr<char>(y), pixels.cols * pixels.elemSize()}, print);
  }
  return print;
}

}  // namespace

void analyse(Analysed& image) {
  const Inspector& inspector = image.setup.product->inspector;
  Arrival& arrival = image.arrival;
  try {
    image.content = arrival.pixels.empty() ? fingerprint(arrival.bytes) : pixels_print(arrival.pixels);
    if (arrival.part.empty()) arrival.part = part_id(arrival.name, inspector.recipe().parts);
    if (!arrival.failure.empty()) {
      image.pages = {failed_view(arrival.name, arrival.failure_reason, arrival.failure)};
      return;
    }
    image.pages = arrival.pixels.empty() ? inspector.analyse_bytes(arrival.bytes, arrival.name)
                                         : std::vector{inspector.analyse(arrival.pixels, arrival.name)};
  } catch (const std::exception& error) {
    image.pages = {failed_view(arrival.name, Reason::unreadable, error.what())};
  }
}

std::string lossless_file(const cv::Mat& pixels, std::string (*encode)(const cv::Mat&)) {
  if (pixels.dims != 2 || pixels.channels() > 4 || (pixels.depth() != CV_8U && pixels.depth() != CV_16U)) return "";
  if (pixels.channels() != 2) return encode(pixels);
  cv::Mat without_alpha;
  cv::extractChannel(pixels, without_alpha, 0);
  return encode(without_alpha);
}

}  // namespace kilnsight::station
