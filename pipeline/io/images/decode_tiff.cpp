#include <fmt/core.h>
#include <tiffio.h>

#include <array>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "io/images/decoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/features/large_matrix.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

/// An open TIFF that keeps libtiff's first error instead of printing it.
class TiffFile {
 public:
  explicit TiffFile(const EncodedImage& image) : image_(image) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxImageBytes);
    const auto close = [](thandle_t) { return 0; };
    tiff_.reset(TIFFClientOpenExt("image", "rm", this, read, read, seek, close, size, nullptr, nullptr, options.get()));
    require(tiff_ != nullptr);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }

  template <class Value>
  Value tag(std::uint32_t number, Value otherwise = 0) const {
    TIFFGetFieldDefaulted(get(), number, &otherwise);
    return otherwise;
  }

  void require(bool succeeded) const {
    if (!succeeded) refuse_damaged("TIFF", error_.empty() ? "it cannot be decoded" : error_);
  }

  /// libtiff reports bad tags that it can do without as errors too; those of interest come after this.
  void forget_errors() { error_.clear(); }
  void require_no_error() const { require(error_.empty()); }

 private:
  static const EncodedImage& image_of(thandle_t self) { return static_cast<TiffFile*>(self)->image_; }
  static toff_t size(thandle_t self) { return image_of(self).size; }
  static tmsize_t read(thandle_t self, void* buffer, tmsize_t count) {
    return std::fread(buffer, 1, count, image_of(self).stream);
  }
  static toff_t seek(thandle_t self, toff_t offset, int whence) {
    std::FILE* stream = image_of(self).stream;
    return fseeko(stream, offset, whence) == 0 ? ftello(stream) : -1;
  }

  static int on_error(TIFF*, void* self, const char*, const char* format, va_list arguments) {
    std::array<char, 200> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    std::string& error = static_cast<TiffFile*>(self)->error_;
    if (error.empty()) error = message.data();
    return 1;
  }

  /// libjpeg's warnings, passed on by libtiff, mean that it made pixels up.
  static int on_warning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments) {
    const bool from_jpeg = module != nullptr && std::string_view(module) == "JPEGLib";
    return from_jpeg ? on_error(tiff, self, module, format, arguments) : 1;
  }

  const EncodedImage& image_;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// How the samples of a grey or RGB page lie in its rows.
struct TiffLayout {
  int bits = 8;
  int samples_per_pixel = 1;
  bool planar = false;
};

/// Samples of 9 to 15 bits follow each other without gaps, highest bit first.
std::uint16_t packed_sample(const std::uint8_t* row, std::size_t index, int bits) {
  const std::size_t first = index * bits;
  const std::size_t last = first + bits - 1;
  std::uint32_t window = 0;
  for (std::size_t byte = first / 8; byte <= last / 8; ++byte) window = window << 8 | row[byte];
  return (window >> (7 - last % 8)) & ((1U << bits) - 1);
}

/// Copies a decoded row, of all channels or of one plane, into `target`, a row of the page.
void store_tiff_row(const std::uint8_t* row, const TiffLayout& layout, int plane, cv::Mat target) {
  const int stored = layout.planar ? 1 : layout.samples_per_pixel;
  cv::Mat samples(1, target.cols, CV_MAKETYPE(target.depth(), stored), const_cast<std::uint8_t*>(row));
  if (layout.bits % 8 != 0) {
    samples = cv::Mat(samples.size(), samples.type());
    const std::span unpacked(samples.ptr<std::uint16_t>(), samples.total() * stored);
    for (std::size_t i = 0; i < unpacked.size(); ++i) unpacked[i] = packed_sample(row, i, layout.bits);
  }
  if (stored == 1 && target.channels() == 1) {
    samples.copyTo(target);
    return;
  }
  const int last = target.channels() - 1;
  const std::array<int, 6> from_to = {0, last - plane, 1, 1, 2, 0};
  cv::mixChannels(&samples, 1, &target, 1, from_to.data(), layout.planar ? 1 : target.channels());
}

void read_tiff_strips(const TiffFile& file, const TiffLayout& layout, int plane, cv::Mat& pixels) {
  const tmsize_t row_size = TIFFScanlineSize(file.get());
  file.require(row_size > 0);
  const auto row = std::make_unique_for_overwrite<std::uint8_t[]>(row_size);
  for (int y = 0; y < pixels.rows; ++y) {
    file.require(TIFFReadScanline(file.get(), row.get(), y, plane) == 1);
    store_tiff_row(row.get(), layout, plane, pixels.row(y));
  }
}

void read_tiff_tiles(const TiffFile& file, const TiffLayout& layout, int plane, cv::Mat& pixels) {
  const auto width = file.tag<std::uint32_t>(TIFFTAG_TILEWIDTH);
  const auto height = file.tag<std::uint32_t>(TIFFTAG_TILELENGTH);
  PixelBudget().spend(width, height);
  const tmsize_t row_size = TIFFTileRowSize(file.get());
  file.require(row_size > 0);
  const auto tile = std::make_unique_for_overwrite<std::uint8_t[]>(row_size * height);
  for (int top = 0; top < pixels.rows; top += height) {
    for (int left = 0; left < pixels.cols; left += width) {
      file.require(TIFFReadTile(file.get(), tile.get(), left, top, 0, plane) > 0);
      const cv::Mat area = pixels(cv::Rect(left, top, width, height) & cv::Rect({}, pixels.size()));
      for (int y = 0; y < area.rows; ++y) store_tiff_row(tile.get() + y * row_size, layout, plane, area.row(y));
    }
  }
}

/// Palettes, YCbCr, CMYK and samples under 8 bits, which libtiff converts itself.
cv::Mat read_tiff_as_rgba(const TiffFile& file, cv::Size size, int orientation) {
  cv::Mat pixels(size, CV_8UC4);
  // Asked for the file's own orientation, libtiff flips nothing.
  file.require(TIFFReadRGBAImageOriented(file.get(), size.width, size.height, pixels.ptr<std::uint32_t>(), orientation,
                                         /*stop at an error*/ 1) == 1);
  cv::cvtColor(pixels, pixels, cv::COLOR_RGBA2BGR);
  return pixels;
}

StoredPage read_tiff_page(const TiffFile& file, PixelBudget& budget) {
  const auto width = file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  budget.spend(width, height);
  const TiffLayout layout{file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                          file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                          file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
  const auto format = file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (layout.bits > 16 || (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)) {
    throw InputError(
        fmt::format("the TIFF holds {}-bit signed, floating-point or wide samples; save it with 8 to 16 unsigned bits",
                    layout.bits));
  }
  if (const auto compression = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION); TIFFIsCODECConfigured(compression) == 0) {
    throw InputError(
        fmt::format("the TIFF's compression, number {}, is not read; save it with LZW or none", compression));
  }
  const auto model = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool grey = model == PHOTOMETRIC_MINISBLACK || model == PHOTOMETRIC_MINISWHITE || model == PHOTOMETRIC_CFA;
  const int channels = grey ? 1 : 3;
  if (layout.samples_per_pixel > channels + (grey ? 1 : 2) ||
      (model == PHOTOMETRIC_RGB && layout.samples_per_pixel < 3)) {
    throw InputError(fmt::format("the TIFF has {} channels; save it as grey or RGB", layout.samples_per_pixel));
  }

  StoredPage page{.orientation = file.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT)};
  if (layout.bits < 8 || (!grey && model != PHOTOMETRIC_RGB)) {
    page.pixels = read_tiff_as_rgba(file, cv::Size(width, height), page.orientation);
    return page;
  }
  page.pixels =
      features::large_matrix(cv::Size(width, height), CV_MAKETYPE(layout.bits == 8 ? CV_8U : CV_16U, channels));
  const auto read_plane = TIFFIsTiled(file.get()) != 0 ? read_tiff_tiles : read_tiff_strips;
  for (int plane = 0; plane < (layout.planar ? channels : 1); ++plane) read_plane(file, layout, plane, page.pixels);
  const int white = (1 << layout.bits) - 1;
  if (model == PHOTOMETRIC_MINISWHITE) cv::subtract(white, page.pixels, page.pixels);
  if (layout.bits % 8 != 0) page.white = white;
  return page;
}

}  // namespace

std::vector<StoredPage> decode_tiff(const EncodedImage& image) {
  TiffFile file(image);
  PixelBudget budget;
  std::vector<StoredPage> pages;
  while (true) {
    file.forget_errors();
    const bool thumbnail = (file.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (thumbnail) {
      budget.spend(1, 1);
    } else {
      pages.push_back(read_tiff_page(file, budget));
    }
    file.require_no_error();
    if (TIFFLastDirectory(file.get()) != 0) break;
    file.require(TIFFReadDirectory(file.get()) == 1);
  }
  if (pages.empty()) throw InputError("the TIFF holds only a thumbnail, as a camera's raw file does; export the image");
  return pages;
}

}  // namespace kilnsight
