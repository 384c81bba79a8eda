#include "kilnsight/features/image_pyramid.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace kilnsight::features {
namespace {

TEST(ImagePyramid, ALevelIsOpenCvsAreaMeanWithTheLastPixelsRepeated) {
  cv::RNG random(3);
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
    cv::Mat frame(random.uniform(30, 90), random.uniform(30, 90), type);
    random.fill(frame, cv::RNG::UNIFORM, 0, frame.depth() == CV_8U ? 256 : 65536);
    ImagePyramid pyramid(frame, {.outline = whole_frame(frame.size())});
    const cv::Mat level = pyramid.at(3).frame;
    ASSERT_EQ(level.size(), cv::Size((frame.cols + 2) / 3, (frame.rows + 2) / 3));

    cv::Mat expected;
    cv::copyMakeBorder(frame, expected, 0, 3 * level.rows - frame.rows, 0, 3 * level.cols - frame.cols,
                       cv::BORDER_REPLICATE);
    cv::resize(expected, expected, level.size(), 0, 0, cv::INTER_AREA);
    EXPECT_LE(cv::norm(level, expected, cv::NORM_INF), 1) << type;
    EXPECT_EQ(pyramid.at(1).frame.data, frame.data);
  }
}

}  // namespace
}  // namespace kilnsight::features
