#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <opencv2/imgcodecs.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/parts.hpp"

namespace kilnsight::input_test {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A fixture with a folder of its own, and the warnings that were given.
class InFolder : public ::testing::Test {
 protected:
  InFolder() { fs::create_directories(root); }
  ~InFolder() override { fs::remove_all(root); }

  fs::path put(const std::string& name, std::string_view bytes = "x") const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name, std::ios::binary) << bytes;
    return root / name;
  }

  const fs::path root = fs::temp_directory_path() / ("kilnsight-input-" + std::to_string(::getpid()));
  std::vector<std::string> warnings;
  const Notify warn = [this](const std::string& message) { warnings.push_back(message); };
};

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(not refused)";
}

inline std::string encoded(const std::string& extension, const cv::Mat& pixels, const std::vector<int>& options = {}) {
  std::vector<uchar> bytes;
  cv::imencode(extension, pixels, bytes, options);
  return {bytes.begin(), bytes.end()};
}

inline cv::Mat random_pixels(int type, cv::Size size = {37, 22}, int above_highest = 256) {
  cv::Mat pixels(size, type);
  cv::RNG(7).fill(pixels, cv::RNG::UNIFORM, 0, above_highest);
  return pixels;
}

inline bool same_pixels(const cv::Mat& a, const cv::Mat& b, double tolerance = 0) {
  return a.size() == b.size() && a.type() == b.type() && cv::norm(a, b, cv::NORM_INF) <= tolerance;
}

inline std::string as_utf16(std::u16string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xff);
    bytes += static_cast<char>(big_endian ? unit & 0xff : unit >> 8);
  }
  return bytes;
}

}  // namespace kilnsight::input_test
