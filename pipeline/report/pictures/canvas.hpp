#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

// Drawing on a BGR picture that a person will look at.
namespace kilnsight::canvas {

inline const cv::Scalar kInk(44, 36, 29);
inline const cv::Scalar kSoftInk(114, 102, 91);
inline const cv::Scalar kPale(240, 236, 233);
inline const cv::Scalar kRed(37, 59, 230);
inline const cv::Scalar kGreen(77, 150, 31);
inline const cv::Scalar kBlue(168, 98, 42);

inline constexpr int kMargin = 20;
inline constexpr int kLineHeight = 22;

/// White.
cv::Mat blank(cv::Size size);

/// A grey or BGR picture of 8 bits as BGR, enlarged or shrunk to fit `room`.
cv::Mat fitted(const cv::Mat& picture, cv::Size room);

/// Whatever would fall outside the sheet is left out.
void paste(cv::Mat& sheet, const cv::Mat& picture, cv::Point corner);

/// Writes the text below and right of `corner`, in lines of at most `width`, and returns the y below the last.
int write(cv::Mat& sheet, const std::string& text, cv::Point corner, int width, const cv::Scalar& colour = kInk);

void bar(cv::Mat& sheet, cv::Rect place, double share, const cv::Scalar& colour);

}  // namespace kilnsight::canvas
