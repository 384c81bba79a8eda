#pragma once

#include <fmt/core.h>

#include <opencv2/core/mat.hpp>
#include <vector>

#include "base/in_order.hpp"
#include "diagnostics/diagnostics.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

/// Calls `measure(image, name, frame)` in parallel on the recipe's region of each page, and `take(result)` in order.
template <class Measure, class Take>
void for_each_page(std::span<const ImageFile> images, const CaptureOptions& options, const DiagnosticsOutput& output,
                   const Measure& measure, const Take& take) {
  struct Pages {
    std::vector<std::invoke_result_t<Measure, ImageFile, std::string, cv::Mat>> results;
    std::string fault;
  };
  const auto measure_file = [&](std::size_t index) {
    const ImageFile& image = images[index];
    Pages pages;
    std::vector<cv::Mat> frames;
    try {
      frames = read_frames(image.path, options);
      for (const cv::Mat& frame : frames) {
        const std::string page = frames.size() > 1 ? fmt::format("#{}", pages.results.size() + 1) : "";
        pages.results.push_back(measure(image, image.name + page, frame(region_of(frame.size(), options))));
      }
    } catch (const InputError& error) {
      // Only an error of reading names its file already.
      pages.fault = frames.empty() ? error.what() : InputError(image.path, error.what()).what();
    }
    return pages;
  };
  work_in_order(images.size(), measure_file, [&](std::size_t index, const Pages& pages) {
    for (const auto& result : pages.results) take(result);
    if (!pages.fault.empty() && output.warn) output.warn(pages.fault);
    if (output.progress) output.progress(static_cast<double>(index + 1) / static_cast<double>(images.size()));
  });
}

}  // namespace kilnsight
