#include "io/images/decoders.hpp"

#include <fmt/core.h>
#include <libexif/exif-data.h>

#include <memory>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

void PixelBudget::spend(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) throw InputError("the image has no pixels");
  if (width > kMaxImagePixels || height > kMaxImagePixels || pixels_ + width * height > kMaxImagePixels) {
    throw InputError(fmt::format("{} x {} pixels{} is past the limit of {} million", width, height,
                                 pages_ > 0 ? ", with the pages before," : "", kMaxImagePixels / 1'000'000));
  }
  if (++pages_ > kMaxImagePages) throw InputError(fmt::format("more pages than the limit of {}", kMaxImagePages));
  pixels_ += width * height;
}

void refuse_damaged(std::string_view format, std::string_view cause) {
  throw InputError(fmt::format("the {} data is cut short or damaged ({})", format, cause));
}

void require_no_surplus(std::string_view format, const EncodedImage& image, std::size_t end) {
  constexpr std::size_t kFewBytes = 16;
  if (image.size <= end + kFewBytes) return;
  std::fseek(image.stream, static_cast<long>(end + kFewBytes), SEEK_SET);
  for (int byte = getc_unlocked(image.stream); byte != EOF; byte = getc_unlocked(image.stream)) {
    if (byte != 0) refuse_damaged(format, fmt::format("{} bytes follow its last pixel", image.size - end));
  }
}

void refuse_form(std::string_view form) {
  throw InputError(fmt::format("{} is not read; save the image as PNG or TIFF", form));
}

int exif_orientation(std::span<const std::uint8_t> exif) {
  std::vector<std::uint8_t> block = {'E', 'x', 'i', 'f', 0, 0};
  std::ranges::copy(exif, std::back_inserter(block));
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), block.data(), block.size());
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort)) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace kilnsight
