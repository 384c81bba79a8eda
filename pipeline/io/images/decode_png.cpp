#include <png.h>

#include <array>
#include <bit>
#include <memory>
#include <opencv2/core.hpp>

#include "io/images/decoders.hpp"

#include "kilnsight/features/large_matrix.hpp"

namespace kilnsight {
namespace {

class PngReader {
 public:
  PngReader()
      : png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// libpng leaves by longjmp, so nothing with a destructor may live in here across a call to it.
  void read(std::FILE* stream, StoredPage& page) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse_damaged("PNG", message_.data());
    png_init_io(png_, stream);
    // Compressed text and profiles can be huge, and say nothing about the pixels.
    constexpr png_byte kUnused[] = "zTXt\0iTXt\0iCCP";
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, kUnused, 3);
    png_read_info(png_, info_);
    const png_uint_32 width = png_get_image_width(png_, info_);
    const png_uint_32 height = png_get_image_height(png_, info_);
    PixelBudget().spend(width, height);

    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_bgr(png_);
    if (std::endian::native == std::endian::little) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const int depth = png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U;
    page.pixels = features::large_matrix(cv::Size(width, height), CV_MAKETYPE(depth, png_get_channels(png_, info_)));
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < page.pixels.rows; ++y) png_read_row(png_, page.pixels.ptr(y), nullptr);
    }
    png_read_end(png_, info_);

    png_uint_32 exif_size = 0;
    png_bytep exif = nullptr;
    if (png_get_eXIf_1(png_, info_, &exif_size, &exif) != 0) page.orientation = exif_orientation({exif, exif_size});
  }

 private:
  [[noreturn]] static void fail(png_structp png, png_const_charp message) {
    auto& reader = *static_cast<PngReader*>(png_get_error_ptr(png));
    std::snprintf(reader.message_.data(), reader.message_.size(), "%s", message);
    png_longjmp(png, 1);
  }

  std::array<char, 200> message_{};
  png_structp png_;
  png_infop info_;
};

}  // namespace

StoredPage decode_png(const EncodedImage& image) {
  StoredPage page;
  PngReader().read(image.stream, page);
  return page;
}

cv::Mat png_opacity(const std::filesystem::path& file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> open_image(&image, png_image_free);
  if (png_image_begin_read_from_file(&image, file.c_str()) == 0 || (image.format & PNG_FORMAT_FLAG_ALPHA) == 0)
    return {};
  PixelBudget().spend(image.width, image.height);
  image.format = PNG_FORMAT_GA;
  cv::Mat pixels(static_cast<int>(image.height), static_cast<int>(image.width), CV_8UC2);
  if (png_image_finish_read(&image, nullptr, pixels.data, 0, nullptr) == 0) refuse_damaged("PNG", image.message);
  cv::extractChannel(pixels, pixels, 1);
  return pixels;
}

}  // namespace kilnsight
