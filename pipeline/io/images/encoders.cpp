#include "io/images/encoders.hpp"

// libjpeg's headers need <cstdio> before them.
#include <cstdio>

#include <jpeglib.h>
#include <png.h>
#include <zlib.h>

#include <bit>
#include <csetjmp>
#include <opencv2/core/base.hpp>
#include <stdexcept>

namespace kilnsight {
namespace {

struct MemoryFile {
  char* bytes = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&bytes, &size);

  MemoryFile() {
    if (stream == nullptr) throw std::bad_alloc();
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() {
    std::fclose(stream);
    std::free(bytes);
  }

  std::string contents() const {
    if (std::fflush(stream) != 0) throw std::bad_alloc();
    return {bytes, size};
  }
};

// Both libraries leave by longjmp, so nothing with a destructor may live in `write` across a call to them.
class JpegWriter {
 public:
  JpegWriter() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = &escape_;
    errors_.error_exit = [](j_common_ptr info) { std::longjmp(*static_cast<std::jmp_buf*>(info->client_data), 1); };
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() { jpeg_destroy_compress(&info_); }

  std::string write(const cv::Mat& picture, int quality) {
    if (setjmp(escape_) != 0) throw std::runtime_error("cannot encode a picture as JPEG");
    jpeg_create_compress(&info_);
    jpeg_stdio_dest(&info_, file_.stream);
    info_.image_width = picture.cols;
    info_.image_height = picture.rows;
    info_.input_components = picture.channels();
    info_.in_color_space = picture.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, quality, TRUE);
    jpeg_start_compress(&info_, TRUE);
    for (int y = 0; y < picture.rows; ++y) {
      auto* row = const_cast<JSAMPROW>(picture.ptr(y));
      jpeg_write_scanlines(&info_, &row, 1);
    }
    jpeg_finish_compress(&info_);
    return file_.contents();
  }

 private:
  MemoryFile file_;
  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
};

class PngWriter {
 public:
  PngWriter()
      : png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

  std::string write(const cv::Mat& picture) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw std::runtime_error("cannot encode a picture as PNG");
    png_init_io(png_, file_.stream);
    const int colours = picture.channels() == 1   ? PNG_COLOR_TYPE_GRAY
                        : picture.channels() == 3 ? PNG_COLOR_TYPE_RGB
                                                  : PNG_COLOR_TYPE_RGBA;
    png_set_IHDR(png_, info_, picture.cols, picture.rows, picture.depth() == CV_8U ? 8 : 16, colours,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // A search for repeats takes several times as long, and finds few in a photograph.
    png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_strategy(png_, Z_RLE);
    png_write_info(png_, info_);
    png_set_bgr(png_);
    if (std::endian::native == std::endian::little) png_set_swap(png_);
    for (int y = 0; y < picture.rows; ++y) png_write_row(png_, picture.ptr(y));
    png_write_end(png_, info_);
    return file_.contents();
  }

 private:
  MemoryFile file_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

std::string encode_jpeg(const cv::Mat& picture, int quality) {
  CV_Assert(picture.depth() == CV_8U);
  return JpegWriter().write(picture, quality);
}

std::string encode_png(const cv::Mat& picture) {
  CV_Assert((picture.depth() == CV_8U || picture.depth() == CV_16U) && picture.channels() != 2);
  return PngWriter().write(picture);
}

}  // namespace kilnsight
