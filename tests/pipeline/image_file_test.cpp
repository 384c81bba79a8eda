#include "io/images/image_file.hpp"

#include <png.h>
#include <tiffio.h>

#include <opencv2/imgproc.hpp>

#include "input_support.hpp"

namespace kilnsight::input_test {

using namespace std::string_literals;

class ImageForms : public InFolder {
 protected:
  void SetUp() override { ::testing::internal::CaptureStderr(); }
  void TearDown() override { EXPECT_EQ(::testing::internal::GetCapturedStderr(), "") << "a decoder printed"; }

  /// From memory, having checked that a file of a misleading name gives the same.
  cv::Mat frame(const std::string& bytes, const CaptureOptions& options = {}) const {
    cv::Mat pixels = decode_frames(bytes, options).at(0);
    EXPECT_TRUE(same_pixels(pixels, read_frames(put("shot.png", bytes), options).at(0)));
    return pixels;
  }

  static std::string why_not(const std::string& bytes, const CaptureOptions& options = {}) {
    return refusal([&] { decode_frames(bytes, options); });
  }

  /// A TIFF of the forms that OpenCV does not write. `fill` sets further tags, and writes the samples.
  template <class Fill>
  std::string tiff(cv::Size size, int bits, int photometric, Fill fill, const char* mode = "w") const {
    TIFF* out = TIFFOpen((root / "made.tif").c_str(), mode);
    TIFFSetField(out, TIFFTAG_IMAGEWIDTH, size.width);
    TIFFSetField(out, TIFFTAG_IMAGELENGTH, size.height);
    TIFFSetField(out, TIFFTAG_BITSPERSAMPLE, bits);
    TIFFSetField(out, TIFFTAG_PHOTOMETRIC, photometric);
    TIFFSetField(out, TIFFTAG_SAMPLESPERPIXEL, photometric == PHOTOMETRIC_RGB ? 3 : 1);
    TIFFSetField(out, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    fill(out);
    TIFFClose(out);
    return read_file(root / "made.tif", kMebibyte);
  }

  static void write_rows(TIFF* out, const cv::Mat& rows, int plane = 0) {
    for (int y = 0; y < rows.rows; ++y) TIFFWriteScanline(out, rows.row(y).clone().data, y, plane);
  }

  static cv::Mat scaled(const cv::Mat& pixels, double factor) {
    cv::Mat wide;
    pixels.convertTo(wide, CV_16U, factor);
    return wide;
  }

  static cv::Mat converted(const cv::Mat& pixels, int conversion) {
    cv::Mat result;
    cv::cvtColor(pixels, result, conversion);
    return result;
  }

  const cv::Mat grey = random_pixels(CV_8UC1);
  const cv::Mat colour = random_pixels(CV_8UC3);
};

TEST_F(ImageForms, EveryLosslessFormOfASceneGivesTheSamePixels) {
  for (const std::string extension : {".png", ".bmp", ".tif", ".pnm"}) {
    SCOPED_TRACE(extension);
    EXPECT_TRUE(same_pixels(frame(encoded(extension, grey)), grey));
    EXPECT_TRUE(same_pixels(frame(encoded(extension, colour)), colour));
    EXPECT_TRUE(same_pixels(frame(encoded(extension, converted(grey, cv::COLOR_GRAY2BGR))), grey));
    if (extension != ".pnm") {
      cv::Mat with_alpha = converted(colour, cv::COLOR_BGR2BGRA);
      cv::insertChannel(grey, with_alpha, 3);
      EXPECT_TRUE(same_pixels(frame(encoded(extension, with_alpha)), colour));
    }
    if (extension == ".bmp") continue;
    EXPECT_TRUE(same_pixels(frame(encoded(extension, scaled(grey, 257))), grey));
    EXPECT_TRUE(same_pixels(frame(encoded(extension, scaled(colour, 257))), colour));
    const cv::Mat deep = random_pixels(CV_16UC3, {9, 5}, 65536);
    EXPECT_TRUE(same_pixels(frame(encoded(extension, deep)), deep));
  }
  EXPECT_TRUE(same_pixels(frame(encoded(".ppm", colour, {cv::IMWRITE_PXM_BINARY, 0})), colour));
}

TEST_F(ImageForms, JpegsMatchOpenCv) {
  for (const std::string& bytes :
       {encoded(".jpg", grey), encoded(".jpg", colour), encoded(".jpg", colour, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
        encoded(".jpg", colour, {cv::IMWRITE_JPEG_RST_INTERVAL, 1})}) {
    const cv::Mat expected = cv::imread(put("a.jpg", bytes), cv::IMREAD_UNCHANGED);
    EXPECT_TRUE(same_pixels(frame(bytes), expected));
    EXPECT_TRUE(same_pixels(frame(bytes + std::string(100, '\0')), expected)) << "padded by the camera";
  }
}

TEST_F(ImageForms, AFileCutAnywhereIsRefused) {
  for (const std::string& whole :
       {encoded(".jpg", colour), encoded(".jpg", colour, {cv::IMWRITE_JPEG_PROGRESSIVE, 1}), encoded(".png", colour),
        encoded(".bmp", colour), encoded(".bmp", grey), encoded(".tif", colour), encoded(".ppm", colour)}) {
    for (std::size_t size = 0; size < whole.size() - 16; size += 13) {
      EXPECT_THROW(decode_frames(whole.substr(0, size), {}), InputError) << whole.substr(1, 3) << " at " << size;
    }
  }
  const std::string jpeg = encoded(".jpg", random_pixels(CV_8UC3, {64, 64}));
  EXPECT_THAT(why_not(jpeg.substr(0, jpeg.size() / 2)), HasSubstr("cut short or damaged (Premature end"));
  EXPECT_THAT(why_not(jpeg.substr(0, jpeg.size() / 2) + "\xff\xd9"), HasSubstr("cut short"));
  EXPECT_THAT(why_not(jpeg.substr(0, jpeg.size() / 2) + std::string(jpeg.size() / 2, '\0')), HasSubstr("cut short"));
}

TEST_F(ImageForms, OtherFilesAreRefusedByCause) {
  EXPECT_THAT(why_not(""), HasSubstr("empty"));
  EXPECT_THAT(why_not("<html>"), HasSubstr("not a JPEG, PNG"));
  EXPECT_THAT(why_not("GIF89a"), HasSubstr("GIF images are not read"));
  EXPECT_THAT(why_not(encoded(".tif", random_pixels(CV_32F))), HasSubstr("32-bit"));
  EXPECT_THAT(refusal([&] { read_frames(root / "gone.jpg", {}); }), HasSubstr("gone.jpg: No such file"));
  EXPECT_THAT(refusal([&] { read_frames("/dev/zero", {}); }), HasSubstr("not a regular file"));
}

TEST_F(ImageForms, LimitsAreCheckedBeforeDecoding) {
  std::string jpeg = encoded(".jpg", grey);
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xf0\x00\xf0\x00"s);
  std::string bmp = encoded(".bmp", grey);
  bmp.replace(18, 8, "\x00\xf0\0\0\x00\xf0\0\0"s);
  const std::string huge_tiff = tiff({61440, 61440}, 8, PHOTOMETRIC_MINISBLACK, [](TIFF* out) {
    TIFFSetField(out, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    write_rows(out, cv::Mat::zeros(1, 61440, CV_8U));
  });
  for (const std::string& bytes : {jpeg, bmp, huge_tiff, "P5 61440 61440 255 "s}) {
    EXPECT_THAT(why_not(bytes), HasSubstr("61440 x 61440 pixels is past the limit"));
  }
  EXPECT_THAT(why_not("P5 8192 16384 255 "), HasSubstr("cut short")) << "within the limit";

  std::string pages;
  for (std::size_t i = 0; i <= kMaxImagePages; ++i) pages += "P5 1 1 255 x";
  EXPECT_THAT(why_not(pages), HasSubstr("more pages than the limit"));
  fs::resize_file(put("sparse.jpg", jpeg), kMaxImageBytes + 1);
  EXPECT_THAT(refusal([&] { read_frames(root / "sparse.jpg", {}); }), HasSubstr("limit of 1024 MiB"));
}

std::string png_with_exif(const cv::Mat1b& pixels, std::string exif) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp self, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(self))->append(data, data + size);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, pixels.cols, pixels.rows, 8, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
  png_set_eXIf_1(png, info, exif.size(), reinterpret_cast<png_bytep>(exif.data()));
  png_write_info(png, info);
  for (int y = 0; y < pixels.rows; ++y) png_write_row(png, pixels[y]);
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

TEST_F(ImageForms, AllEightOrientationsComeOutUpright) {
  for (char orientation = 1; orientation <= 8; ++orientation) {
    SCOPED_TRACE(int{orientation});
    const std::string exif =
        "\xff\xe1\0\x22"s + "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + orientation + "\0\0\0\0\0\0\0"s;
    const std::string plain = encoded(".jpg", grey);
    const std::string turned = std::string(plain).insert(2, exif);
    const cv::Mat upright = cv::imread(put("turned.jpg", turned), cv::IMREAD_GRAYSCALE);
    EXPECT_EQ(upright.cols, orientation > 4 ? grey.rows : grey.cols);
    EXPECT_TRUE(same_pixels(frame(turned), upright));
    const std::string as_tiff = tiff(grey.size(), 8, PHOTOMETRIC_MINISBLACK, [&](TIFF* out) {
      TIFFSetField(out, TIFFTAG_ORIENTATION, orientation);
      write_rows(out, frame(plain));
    });
    EXPECT_TRUE(same_pixels(frame(as_tiff), upright));
    EXPECT_TRUE(same_pixels(frame(png_with_exif(frame(plain), exif.substr(10))), upright));
  }
}

TEST_F(ImageForms, NoPageOfATiffIsLeftUnseen) {
  ASSERT_TRUE(cv::imwrite(root / "pages.tif", std::vector{grey, colour, grey}));
  const std::vector<cv::Mat> pages = read_frames(root / "pages.tif", {});
  ASSERT_EQ(pages.size(), 3);
  EXPECT_TRUE(same_pixels(pages[1], colour));
  const std::string bytes = read_file(root / "pages.tif", kMebibyte);
  EXPECT_THAT(why_not(bytes.substr(0, bytes.size() - 400)), HasSubstr("cut short"));

  const auto add_thumbnail = [&](TIFF* out) {
    TIFFSetField(out, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    write_rows(out, grey.rowRange(0, 2));
  };
  put("made.tif", bytes);
  EXPECT_EQ(decode_frames(tiff({2, 2}, 8, PHOTOMETRIC_MINISBLACK, add_thumbnail, "a"), {}).size(), 3);
}

TEST_F(ImageForms, TiffsInPlanesTilesPalettesAndPackedBits) {
  const auto in_planes = [&](TIFF* out) {
    TIFFSetField(out, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
    std::vector<cv::Mat> planes;
    cv::split(scaled(colour, 200), planes);
    for (int plane = 0; plane < 3; ++plane) write_rows(out, planes[2 - plane], plane);
  };
  EXPECT_TRUE(same_pixels(frame(tiff(colour.size(), 16, PHOTOMETRIC_RGB, in_planes, "wb8")), scaled(colour, 200)));

  const auto in_tiles = [&](TIFF* out) {
    TIFFSetField(out, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(out, TIFFTAG_TILELENGTH, 16);
    cv::Mat padded;
    cv::copyMakeBorder(grey, padded, 0, 16, 0, 16, cv::BORDER_CONSTANT);
    for (int y = 0; y < grey.rows; y += 16) {
      for (int x = 0; x < grey.cols; x += 16) TIFFWriteTile(out, padded({x, y, 16, 16}).clone().data, x, y, 0, 0);
    }
  };
  EXPECT_TRUE(same_pixels(frame(tiff(grey.size(), 8, PHOTOMETRIC_MINISWHITE, in_tiles)), 255 - grey));

  const auto by_palette = [&](TIFF* out) {
    std::vector<std::uint16_t> ramp(256);
    for (int i = 0; i < 256; ++i) ramp[i] = (255 - i) * 257;
    TIFFSetField(out, TIFFTAG_COLORMAP, ramp.data(), ramp.data(), ramp.data());
    write_rows(out, grey);
  };
  EXPECT_TRUE(same_pixels(frame(tiff(grey.size(), 8, PHOTOMETRIC_PALETTE, by_palette)), 255 - grey));

  const auto packed = [](TIFF* out) { write_rows(out, cv::Mat_<uchar>({1, 3}, {0xff, 0xf1, 0x23})); };
  EXPECT_TRUE(
      same_pixels(frame(tiff({2, 1}, 12, PHOTOMETRIC_MINISBLACK, packed)), cv::Mat_<ushort>({1, 2}, {65535, 4657})));
}

TEST_F(ImageForms, FewerBitsInSixteenGiveTheSceneOrNameTheBitDepth) {
  for (const int bits : {10, 12, 14}) {
    SCOPED_TRACE(bits);
    const cv::Mat low = scaled(grey, ((1 << bits) - 1) / 255.0);
    const cv::Mat shifted = scaled(low, 1 << (16 - bits));
    const double rounding = 2 << (16 - bits);
    EXPECT_TRUE(same_pixels(frame(encoded(".png", low), {.bit_depth = bits}), scaled(grey, 257), rounding));
    EXPECT_TRUE(same_pixels(frame(encoded(".png", shifted)), scaled(grey, 257), rounding));
    EXPECT_THAT(why_not(encoded(".png", low)),
                AllOf(HasSubstr(std::to_string(bits) + "-bit"), HasSubstr("capture.bit_depth")));
    EXPECT_THAT(why_not(encoded(".png", shifted), {.bit_depth = bits}), HasSubstr("capture.bit_depth to 16"));
  }
  const std::string stated = "P5\n# camera\n2 1\n1023\n\x03\xff\x01\x55";
  EXPECT_TRUE(same_pixels(frame(stated), cv::Mat_<ushort>({1, 2}, {65535, 21845})));
}

TEST_F(ImageForms, ADarkFrameIsNeverBrightened) {
  const cv::Mat dark = scaled(grey, 12);
  EXPECT_THAT(why_not(encoded(".tif", dark)), HasSubstr("very dark frame"));
  EXPECT_TRUE(same_pixels(frame(encoded(".tif", dark), {.bit_depth = 16}), dark));
}

TEST_F(ImageForms, BayerNamesStartAtTheTopLeftPixel) {
  const std::map<Bayer, std::vector<uchar>> tiles = {{Bayer::rggb, {200, 100, 100, 30}},
                                                     {Bayer::bggr, {30, 100, 100, 200}},
                                                     {Bayer::grbg, {100, 200, 30, 100}},
                                                     {Bayer::gbrg, {100, 30, 200, 100}}};
  for (const auto& [bayer, tile] : tiles) {
    const cv::Mat mosaic = cv::repeat(cv::Mat(tile).reshape(1, 2), 4, 4);
    EXPECT_TRUE(same_pixels(frame(encoded(".png", mosaic), {.bayer = bayer}), cv::Mat(8, 8, CV_8UC3, {30, 100, 200})));
  }
}

TEST_F(ImageForms, PixelsInMemoryFollowTheSameRulesAndStayUntouched) {
  const cv::Rect inner(3, 2, 20, 11);
  const cv::Mat low = scaled(grey, 16);
  EXPECT_TRUE(same_pixels(to_frame(low(inner), {.bit_depth = 12}), scaled(grey(inner), 16 * 65535.0 / 4095), 1));
  EXPECT_TRUE(same_pixels(low, scaled(grey, 16)));
  EXPECT_TRUE(same_pixels(to_frame(converted(grey, cv::COLOR_GRAY2BGRA)(inner), {}), grey(inner)));
  EXPECT_EQ(to_frame(colour, {}).data, colour.data) << "no copy";
  EXPECT_THAT(refusal([] { to_frame(random_pixels(CV_32F), {}); }), HasSubstr("CV_32FC1"));
  EXPECT_THROW(to_frame({}, {}), InputError);
}

TEST(PngSuite, EveryValidFileDecodesAsInOpenCv) {
  const fs::path folder = KILNSIGHT_SOURCE_DIR "/../shared/data/pngsuite";
  if (!fs::exists(folder)) GTEST_SKIP() << folder << " is missing";
  int count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".png") continue;
    const cv::Mat expected = to_frame(cv::imread(file, cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH), {});
    EXPECT_TRUE(same_pixels(read_frames(file, {}).at(0), expected)) << file;
    ++count;
  }
  EXPECT_GT(count, 100);
}

}  // namespace kilnsight::input_test
