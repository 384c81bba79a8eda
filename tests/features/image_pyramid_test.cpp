#include "kilnsight/features/image_pyramid.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "every_target.hpp"

namespace kilnsight::features {
namespace {

TEST(ImagePyramid, ALevelIsOpenCvsAreaMeanWithTheLastPixelsRepeated) {
  on_every_target([] {
    cv::RNG random(3);
    for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
      for (const int factor : {2, 3, 7, 20}) {
        cv::Mat frame(random.uniform(5, 90), random.uniform(5, 300), type);
        random.fill(frame, cv::RNG::UNIFORM, 0, frame.depth() == CV_8U ? 256 : 65536);
        ImagePyramid pyramid(frame, {.outline = whole_frame(frame.size())});
        const cv::Mat level = pyramid.at(factor).frame;
        ASSERT_EQ(level.size(), cv::Size(cv::divUp(frame.cols, factor), cv::divUp(frame.rows, factor)));

        cv::Mat expected;
        cv::copyMakeBorder(frame, expected, 0, factor * level.rows - frame.rows, 0, factor * level.cols - frame.cols,
                           cv::BORDER_REPLICATE);
        cv::resize(expected, expected, level.size(), 0, 0, cv::INTER_AREA);
        EXPECT_LE(cv::norm(level, expected, cv::NORM_INF), factor % 2 == 0 || frame.depth() == CV_16U ? 1 : 0)
            << type << " by " << factor;
        EXPECT_EQ(pyramid.at(1).frame.data, frame.data);
      }
    }
  });
}

}  // namespace
}  // namespace kilnsight::features
