#include "io/images/decoders.hpp"

// libjpeg's headers need <cstdio> before them, and this order.
#include <fmt/core.h>

#include <jpeglib.h>

#include <jerror.h>

#include <array>
#include <csetjmp>

#include "kilnsight/features/large_matrix.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = on_message;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  /// libjpeg leaves by longjmp, so nothing with a destructor may live in here across a call to it.
  void read(std::string_view bytes, StoredPage& page) {
    if (setjmp(escape_) != 0) refuse();
    bytes_ = bytes;
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&info_, TRUE);
    PixelBudget().spend(info_.image_width, info_.image_height);
    if (info_.num_components == 4) throw InputError("a CMYK JPEG is for printing; save the image as RGB or grey");
    page.orientation = orientation();

    info_.out_color_space = info_.num_components == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_start_decompress(&info_);
    page.pixels =
        features::large_matrix(cv::Size(info_.output_width, info_.output_height), CV_8UC(info_.output_components));
    while (info_.output_scanline < info_.output_height) {
      JSAMPROW row = page.pixels.ptr(info_.output_scanline);
      jpeg_read_scanlines(&info_, &row, 1);
    }
    jpeg_finish_decompress(&info_);
  }

 private:
  [[noreturn]] void refuse() const {
    switch (errors_.msg_code) {
      case JERR_BAD_PRECISION:
        refuse_form(fmt::format("a {}-bit JPEG", info_.data_precision));
      case JERR_SOF_UNSUPPORTED:
        refuse_form("a lossless or hierarchical JPEG");
      default:
        refuse_damaged("JPEG", message_.data());
    }
  }

  /// Whether the bytes that libjpeg has just skipped are a camera's padding. If they are pixels, it lost step, as it
  /// does when a block of the file came twice.
  bool skipped_only_filler() const {
    // What the Huffman decoder reads ahead is not counted as skipped.
    constexpr std::size_t kFewBytes = 8;
    const auto skipped = static_cast<std::size_t>(errors_.msg_parm.i[0]);
    if (info_.input_scan_number == 0 || skipped <= kFewBytes) return true;
    const std::string_view before = bytes_.substr(0, bytes_.size() - info_.src->bytes_in_buffer);
    const std::size_t zeros = before.size() - 1 - before.find_last_not_of('\0');
    return zeros >= skipped && zeros <= skipped + kFewBytes;
  }

  [[noreturn]] static void fail(j_common_ptr info) {
    auto& reader = *static_cast<JpegReader*>(info->client_data);
    info->err->format_message(info, reader.message_.data());
    std::longjmp(reader.escape_, 1);
  }

  /// After most of its warnings libjpeg makes pixels up. Cameras cause the others in whole files.
  static void on_message(j_common_ptr info, int level) {
    const int code = info->err->msg_code;
    const bool padding =
        code == JWRN_EXTRANEOUS_DATA && static_cast<JpegReader*>(info->client_data)->skipped_only_filler();
    const bool odd_header = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !padding && !odd_header) fail(info);
  }

  /// Each scan of a progressive file is a pass over the whole frame, however few bytes it takes.
  static void limit_scans(j_common_ptr info) {
    constexpr int kMostScans = 100;
    auto& reader = *static_cast<JpegReader*>(info->client_data);
    if (reader.info_.input_scan_number <= kMostScans) return;
    std::snprintf(reader.message_.data(), reader.message_.size(), "more than %d scans", kMostScans);
    std::longjmp(reader.escape_, 1);
  }

  int orientation() const {
    constexpr std::string_view kExif("Exif\0\0", 6);
    for (const auto* marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      if (std::string_view(reinterpret_cast<const char*>(marker->data), marker->data_length).starts_with(kExif)) {
        return exif_orientation(std::span(marker->data, marker->data_length).subspan(kExif.size()));
      }
    }
    return 1;
  }

  std::string_view bytes_;
  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{.progress_monitor = limit_scans};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

}  // namespace

StoredPage decode_jpeg(const EncodedImage& image) {
  // libjpeg's fast Huffman decoder runs only while kilobytes are in its buffer, so it gets the whole file.
  std::string loaded;
  if (image.bytes.empty()) {
    loaded.resize(image.size);
    loaded.resize(std::fread(loaded.data(), 1, loaded.size(), image.stream));
  }
  StoredPage page;
  JpegReader().read(image.bytes.empty() ? loaded : image.bytes, page);
  return page;
}

}  // namespace kilnsight
