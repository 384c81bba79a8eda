#include "io/images/image_file.hpp"

#include <fmt/core.h>

#include <system_error>

#include "io/images/decoders.hpp"
#include "io/images/file_types.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

void check_encoded_size(std::size_t size) {
  if (size == 0) throw InputError("the file is empty");
  if (size > kMaxImageBytes) {
    throw InputError(fmt::format("the file is larger than the limit of {} MiB", kMaxImageBytes / kMebibyte));
  }
}

std::vector<StoredPage> decode_pages(const EncodedImage& image) {
  if (image.stream == nullptr) throw InputError(std::generic_category().message(errno));
  const std::string_view format = image_format(image.stream);
  if (format == "JPEG") return {decode_jpeg(image)};
  if (format == "PNG") return {decode_png(image)};
  if (format == "BMP") return {decode_bmp(image)};
  if (format == "TIFF") return decode_tiff(image);
  if (format == "PGM/PPM") return decode_pnm(image);
  if (format.empty()) throw InputError("not a JPEG, PNG, BMP, TIFF or PGM/PPM image");
  throw InputError(fmt::format("{} images are not read; save it as JPEG, PNG, BMP, TIFF or PGM/PPM", format));
}

std::vector<cv::Mat> frames_of(const EncodedImage& image, const CaptureOptions& options) {
  std::vector<cv::Mat> frames;
  for (StoredPage& page : decode_pages(image)) frames.push_back(finish_frame(std::move(page), options));
  return frames;
}

}  // namespace

std::vector<cv::Mat> decode_frames(std::string_view bytes, const CaptureOptions& options) {
  check_encoded_size(bytes.size());
  const Stream stream(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb"), std::fclose);
  return frames_of({.stream = stream.get(), .size = bytes.size(), .bytes = bytes}, options);
}

std::vector<cv::Mat> read_frames(const std::filesystem::path& file, const CaptureOptions& options) try {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw InputError(error == std::errc::not_supported ? "not a regular file" : error.message());
  check_encoded_size(size);
  const Stream stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  return frames_of({.stream = stream.get(), .size = size}, options);
} catch (const InputError& error) {
  throw InputError(file, error.what());
}

}  // namespace kilnsight
