#include "report/pictures/canvas.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <sstream>

#include "base/text.hpp"

namespace kilnsight::canvas {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
constexpr double kFontScale = 0.5;
constexpr int kBaseline = 15;

int text_width(const std::string& text) { return cv::getTextSize(text, kFont, kFontScale, 1, nullptr).width; }

}  // namespace

cv::Mat blank(cv::Size size) { return {size, CV_8UC3, cv::Scalar::all(255)}; }

cv::Mat fitted(const cv::Mat& picture, cv::Size room) {
  const double scale = std::min(1.0 * room.width / picture.cols, 1.0 * room.height / picture.rows);
  const cv::Size size(std::max(1, cvRound(picture.cols * scale)), std::max(1, cvRound(picture.rows * scale)));
  cv::Mat result;
  // Cubic enlarging is several times slower, and looks better only where single pixels show.
  cv::resize(picture, result, size, 0, 0, scale < 1 ? cv::INTER_AREA : scale < 3 ? cv::INTER_LINEAR : cv::INTER_CUBIC);
  if (result.channels() == 1) cv::cvtColor(result, result, cv::COLOR_GRAY2BGR);
  return result;
}

void paste(cv::Mat& sheet, const cv::Mat& picture, cv::Point corner) {
  const cv::Rect shown = cv::Rect(corner, picture.size()) & cv::Rect({}, sheet.size());
  if (!shown.empty()) picture(shown - corner).copyTo(sheet(shown));
}

int write(cv::Mat& sheet, const std::string& text, cv::Point corner, int width, const cv::Scalar& colour) {
  std::string line;
  const auto end_line = [&] {
    cv::putText(sheet, line, corner + cv::Point(0, kBaseline), kFont, kFontScale, colour, 1, cv::LINE_AA);
    corner.y += kLineHeight;
    line.clear();
  };
  std::istringstream words(printable(text));
  for (std::string word; words >> word;) {
    if (!line.empty() && text_width(line) + text_width(' ' + word) > width) end_line();
    if (!line.empty()) line += ' ';
    for (const char letter : word) {
      if (text_width(line + letter) > width && line.size() > 1) end_line();
      line += letter;
    }
  }
  end_line();
  return corner.y;
}

void bar(cv::Mat& sheet, cv::Rect place, double share, const cv::Scalar& colour) {
  cv::rectangle(sheet, place, kPale, cv::FILLED);
  place.width = cvRound(place.width * std::clamp(share, 0.0, 1.0));
  if (!place.empty()) cv::rectangle(sheet, place, colour, cv::FILLED);
}

}  // namespace kilnsight::canvas
