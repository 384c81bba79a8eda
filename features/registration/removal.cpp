#include "registration/removal.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/large_matrix.hpp"
#include "kilnsight/features/print.hpp"

namespace kilnsight::features {
namespace {

// Within a block, a warp is as good as affine. It has few rows, so that the processor can fetch them ahead.
using kernels::kBlockColumns;
constexpr int kBlockRows = 8;
// As a share of the tile's brightness. Without it, the camera's noise on black ink would outweigh any defect.
constexpr float kInkFloor = 0.3F;
// In pixels. An edge that is out by a tenth of a pixel then leaves a line of under 2%.
constexpr float kEdgeDoubt = 5;
// Times the face's roughness. A vein in the sliver that no training tile showed then fades, and a chip does not.
constexpr float kUnshownDoubt = 60;

}  // namespace

cv::Mat remove_print(const cv::Mat& frame, const Capture& capture, const Face& face, const Registration& registration) {
  const cv::Rect box = registration.box;
  cv::Mat3f light;
  cv::resize(registration.light, light, {cv::divUp(box.width, kBlockColumns), cv::divUp(box.height, kBlockRows)});
  const float white = frame.depth() == CV_8U ? 255 : 65535;
  const cv::Vec3f colour = capture.histogram.mean;
  const cv::Scalar usual_light = cv::mean(light);
  const double level = 255 * capture.exposure.brightness / std::max(luma_of(colour), kPureBlack);

  kernels::PrintBlock common{.from_step = static_cast<std::ptrdiff_t>(frame.step[0]),
                             .channels = frame.channels(),
                             .has_16_bits = frame.depth() == CV_16U,
                             .luma = face.luma().data,
                             .chroma = face.chroma().data,
                             .face_width = face.luma().cols,
                             .face_height = face.luma().rows,
                             .edge_doubt = kEdgeDoubt,
                             .unshown_doubt = kUnshownDoubt * face.roughness()};
  for (int channel = 0; channel < 3; ++channel)
    common.plain[channel] = static_cast<float>(colour[channel] * level / usual_light[channel]);
  common.ink_floor = 1 + kInkFloor * luma_of(common.plain);

  cv::Mat plain = large_matrix(frame.size(), frame.type());
  common.to_step = static_cast<std::ptrdiff_t>(plain.step[0]);
  for (const cv::Rect around : {cv::Rect(0, 0, frame.cols, box.y), cv::Rect(0, box.y, box.x, box.height),
                                cv::Rect(box.br().x, box.y, frame.cols - box.br().x, box.height),
                                cv::Rect(0, box.br().y, frame.cols, frame.rows - box.br().y)}) {
    if (!around.empty()) frame(around).copyTo(plain(around));
  }
  tbb::parallel_for(
      tbb::blocked_range<int>(0, light.rows, 1 + 256 / light.cols), [&](const tbb::blocked_range<int>& rows) {
        kernels::PrintBlock block = common;
        for (int k = rows.begin() * light.cols; k < rows.end() * light.cols; ++k) {
          const cv::Point corner = box.tl() + cv::Point(k % light.cols * kBlockColumns, k / light.cols * kBlockRows);
          const cv::Rect place = cv::Rect(corner, cv::Size(kBlockColumns, kBlockRows)) & box;
          const cv::Point2d half = cv::Point2d(place.width, place.height) / 2;
          const cv::Point2d middle = cv::Point2d(corner) + half;
          const cv::Matx22d slope = registration.warp.jacobian(middle);
          const cv::Point2d centre(0.5, 0.5);
          const auto on_face = registration.warp(middle);
          const cv::Vec2d start = on_face + slope * (centre - half) - centre;
          block.from = frame.ptr(place.y, place.x);
          block.to = plain.ptr(place.y, place.x);
          block.width = place.width;
          block.height = place.height;
          const cv::Rect2f shown = face.shown_near(on_face);
          for (const int axis : {0, 1}) {
            block.shown_from[axis] = cv::Vec2f(shown.tl())[axis];
            block.shown_to[axis] = cv::Vec2f(shown.br())[axis] - 1;
            block.start[axis] = static_cast<float>(start[axis]);
            block.across[axis] = static_cast<float>(slope(axis, 0));
            block.down[axis] = static_cast<float>(slope(axis, 1));
          }
          for (int channel = 0; channel < 3; ++channel) block.light[channel] = light(k)[channel] * white / 255;
          kernels::remove_print(block);
        }
      });
  return plain;
}

}  // namespace kilnsight::features
