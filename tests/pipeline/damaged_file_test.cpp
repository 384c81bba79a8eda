#include "input_support.hpp"
#include "io/images/encoders.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight::input_test {
namespace {

using namespace std::string_literals;

std::string cause_of_refusal(const std::string& bytes) {
  return refusal([&] { decode_frames(bytes, {}); });
}

std::string little_endian(std::initializer_list<std::pair<std::uint32_t, int>> fields) {
  std::string bytes;
  for (const auto& [value, size] : fields) bytes.append(reinterpret_cast<const char*>(&value), size);
  return bytes;
}

std::string bitmap(const std::string& header, const std::string& pixels) {
  const std::uint32_t start = 14 + header.size();
  return "BM" + little_endian({{start + pixels.size(), 4}, {0, 4}, {start, 4}}) + header + pixels;
}

// Two pixels in one row. The masks are of red, green and blue.
std::string windows_header(int size, int bits, int compression, std::array<std::uint32_t, 3> masks = {}) {
  std::string header = little_endian({{size, 4}, {2, 4}, {1, 4}, {1, 2}, {bits, 2}, {compression, 4}});
  header.resize(40);
  if (compression == 3) header += little_endian({{masks[0], 4}, {masks[1], 4}, {masks[2], 4}});
  header.resize(std::max<std::size_t>(size, header.size()));
  return header;
}

TEST(DamagedFiles, ABlockThatCameTwiceIsNoticed) {
  const cv::Mat pixels = random_pixels(CV_8UC3, {128, 128});
  cv::RNG random(1);
  for (const std::string& whole : {encoded(".jpg", pixels), encoded(".jpg", pixels, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
                                   encoded(".jpg", pixels, {cv::IMWRITE_JPEG_RST_INTERVAL, 2}), encoded(".png", pixels),
                                   encoded(".bmp", pixels), encoded(".ppm", pixels)}) {
    for (int trial = 0; trial < 20; ++trial) {
      const int at = random.uniform(1000, 10000);
      const std::string twice = whole.substr(0, at + 1460) + whole.substr(at);
      EXPECT_THAT(cause_of_refusal(twice), HasSubstr("damaged")) << whole.substr(1, 3) << " at " << at;
    }
  }
}

TEST(DamagedFiles, ACamerasPaddingIsNoDamageButZerosInPlaceOfPixelsAre) {
  const std::string whole = encoded(".jpg", random_pixels(CV_8UC3, {64, 64}));
  const auto ending = [&](std::size_t cut, const std::string& filler) {
    return whole.substr(0, whole.size() - 2 - cut) + filler + "\xff\xd9";
  };
  const cv::Mat expected = decode_frames(whole, {}).at(0);
  EXPECT_TRUE(same_pixels(decode_frames(ending(0, std::string(500, '\0')), {}).at(0), expected));
  EXPECT_TRUE(same_pixels(decode_frames(ending(0, "pad"), {}).at(0), expected));
  EXPECT_THAT(cause_of_refusal(ending(300, std::string(3000, '\0'))), HasSubstr("damaged"));
}

TEST(BitmapForms, GiveTheirTrueColours) {
  const cv::Mat3b red_and_blue = (cv::Mat3b(1, 2) << cv::Vec3b(0, 0, 255), cv::Vec3b(255, 0, 0));
  const std::string os2_header = little_endian({{12, 4}, {2, 2}, {1, 2}, {1, 2}});
  const std::string palette = "\0\0\xff\0\xff\0\0\0"s;
  const std::map<std::string, std::string> forms = {
      {"1 bit", bitmap(windows_header(40, 1, 0) + palette, "\x40\0\0\0"s)},
      {"4 bits", bitmap(windows_header(40, 4, 0) + palette, "\x01\0\0\0"s)},
      {"8 bits", bitmap(windows_header(108, 8, 0) + palette, "\0\x01\0\0"s)},
      {"runs of 4 bits", bitmap(windows_header(40, 4, 2) + palette, "\x02\x01\0\x01"s)},
      {"runs of 8 bits, after a skip", bitmap(windows_header(40, 8, 1) + palette, "\0\x02\x01\0\x01\x01\0\x01"s)},
      {"4 bits between runs", bitmap(windows_header(40, 4, 2) + palette, "\0\x03\x01\0\0\x01"s)},
      {"555", bitmap(windows_header(40, 16, 0), "\x00\x7c\x1f\x00"s)},
      {"565", bitmap(windows_header(40, 16, 3, {0xf800, 0x7e0, 0x1f}), "\x00\xf8\x1f\x00"s)},
      {"565, version 5", bitmap(windows_header(124, 16, 3, {0xf800, 0x7e0, 0x1f}), "\x00\xf8\x1f\x00"s)},
      {"RGBX", bitmap(windows_header(40, 32, 3, {0xff, 0xff00, 0xff0000}), "\xff\0\0\x11\0\0\xff\x11"s)},
      {"XBGR", bitmap(windows_header(108, 32, 3, {0xff000000, 0xff0000, 0xff00}), "\x11\0\0\xff\x11\xff\0\0"s)},
      {"BGRX", bitmap(windows_header(108, 32, 3, {0xff0000, 0xff00, 0xff}), "\0\0\xff\x11\xff\0\0\x11"s)},
      {"10 bits", bitmap(windows_header(40, 32, 3, {0x3ff00000, 0xffc00, 0x3ff}), "\0\0\xf0\x3f\xff\x03\0\0"s)},
      {"OS/2", bitmap(os2_header + "\x18\0"s, "\0\0\xff\xff\0\0\0\0"s)},
      {"OS/2 palette", bitmap(os2_header + "\x01\0\0\0\xff\xff\0\0"s, "\x40\0\0\0"s)}};
  for (const auto& [form, bytes] : forms)
    EXPECT_TRUE(same_pixels(decode_frames(bytes, {}).at(0), red_and_blue)) << form;
}

TEST(BitmapForms, RunsThatEndEarlyOrLeaveTheRowAreDamage) {
  const std::string header = windows_header(40, 8, 1) + std::string(8, '\x20');
  EXPECT_THAT(cause_of_refusal(bitmap(header, "\x01\x01"s)), HasSubstr("rows are missing"));
  EXPECT_THAT(cause_of_refusal(bitmap(header, "\x09\x01\0\x01"s)), HasSubstr("longer than its row"));
}

TEST(WrittenPictures, DecodeToTheirPixels) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3}) {
    const cv::Mat whole = random_pixels(type, {90, 70}) * (CV_MAT_DEPTH(type) == CV_16U ? 251 : 1);
    const cv::Mat pixels = whole(cv::Rect(1, 2, 83, 67));
    const auto read = [](const std::string& bytes) {
      return cv::imdecode(std::vector<uchar>(bytes.begin(), bytes.end()), cv::IMREAD_UNCHANGED);
    };
    EXPECT_TRUE(same_pixels(read(encode_png(pixels)), pixels)) << type;
    EXPECT_TRUE(same_pixels(decode_frames(encode_tiff(pixels), {}).at(0), to_frame(pixels, {}))) << type;
    if (type == CV_8UC1 || type == CV_8UC3) {
      EXPECT_TRUE(
          same_pixels(read(encode_jpeg(pixels, 90)), read(encoded(".jpg", pixels, {cv::IMWRITE_JPEG_QUALITY, 90}))));
    }
  }
  EXPECT_THROW(encode_jpeg(cv::Mat1b::zeros(1, 70'000)), std::runtime_error);
}

TEST(UnreadForms, AreNamedAndNotCalledDamaged) {
  std::string deep_jpeg = encoded(".jpg", random_pixels(CV_8UC1));
  std::string lossless_jpeg = deep_jpeg;
  deep_jpeg.replace(deep_jpeg.find("\xff\xc0"), 5, "\xff\xc1\x00\x0b\x0c"s);
  lossless_jpeg.replace(lossless_jpeg.find("\xff\xc0"), 2, "\xff\xc3");
  EXPECT_THAT(cause_of_refusal(deep_jpeg), HasSubstr("a 12-bit JPEG is not read"));
  EXPECT_THAT(cause_of_refusal(lossless_jpeg), HasSubstr("lossless"));
  EXPECT_THAT(cause_of_refusal(bitmap(windows_header(40, 64, 0), std::string(16, 'x'))),
              HasSubstr("a 64-bit BMP is not read"));
  EXPECT_THAT(cause_of_refusal(bitmap(windows_header(40, 0, 5), "PNG")), HasSubstr("holds a JPEG or PNG"));
}

}  // namespace
}  // namespace kilnsight::input_test
