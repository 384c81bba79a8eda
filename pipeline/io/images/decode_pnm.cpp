#include <cctype>

#include "io/images/decoders.hpp"

#include "kilnsight/features/large_matrix.hpp"

// OpenCV's reader drops the header's value of white, which is how these files state 10 or 12 bits.
namespace kilnsight {
namespace {

/// The next character that is neither space nor comment.
int next_pnm_character(std::FILE* stream) {
  bool in_comment = false;
  while (true) {
    const int character = getc_unlocked(stream);
    if (character == '#') in_comment = true;
    if (character == '\n' || character == '\r') in_comment = false;
    if (character == EOF || (!in_comment && std::isspace(character) == 0)) return character;
  }
}

/// Also takes the one space that ends the number; without it, the file may have been cut among the digits.
int read_pnm_number(std::FILE* stream, int most) {
  int character = next_pnm_character(stream);
  std::int64_t number = 0;
  for (; std::isdigit(character) != 0 && number <= most; character = getc_unlocked(stream)) {
    number = number * 10 + (character - '0');
  }
  if (number > most) refuse_damaged("PGM/PPM", "a number is too large");
  if (std::isspace(character) == 0) refuse_damaged("PGM/PPM", "a number is missing");
  return static_cast<int>(number);
}

template <class Sample>
void read_pnm_rows(std::FILE* stream, bool as_text, int white, cv::Mat& pixels) {
  for (int y = 0; y < pixels.rows; ++y) {
    const std::span row(pixels.ptr<Sample>(y), static_cast<std::size_t>(pixels.cols) * pixels.channels());
    if (as_text) {
      for (Sample& sample : row) sample = read_pnm_number(stream, white);
    } else if (std::fread(row.data(), sizeof(Sample), row.size(), stream) != row.size()) {
      refuse_damaged("PGM/PPM", "rows are missing");
    } else if (sizeof(Sample) == 2) {
      const std::uint8_t* bytes = pixels.ptr(y);
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
    }
    if (pixels.channels() == 1) continue;
    for (std::size_t i = 0; i < row.size(); i += 3) std::swap(row[i], row[i + 2]);
  }
}

StoredPage read_pnm_page(std::FILE* stream, PixelBudget& budget) {
  const int kind = getc_unlocked(stream);
  const bool as_text = kind == '2' || kind == '3';
  if (!as_text && kind != '5' && kind != '6') refuse_damaged("PGM/PPM", "a page of another kind");
  const int width = read_pnm_number(stream, INT32_MAX);
  const int height = read_pnm_number(stream, INT32_MAX);
  const int white = read_pnm_number(stream, UINT16_MAX);
  if (white == 0) refuse_damaged("PGM/PPM", "white is 0");
  budget.spend(width, height);

  const int channels = kind == '3' || kind == '6' ? 3 : 1;
  StoredPage page{.white = white == UINT8_MAX || white == UINT16_MAX ? 0 : white};
  if (white <= UINT8_MAX) {
    page.pixels = features::large_matrix(cv::Size(width, height), CV_8UC(channels));
    read_pnm_rows<std::uint8_t>(stream, as_text, white, page.pixels);
  } else {
    page.pixels = features::large_matrix(cv::Size(width, height), CV_16UC(channels));
    read_pnm_rows<std::uint16_t>(stream, as_text, white, page.pixels);
  }
  return page;
}

}  // namespace

std::vector<StoredPage> decode_pnm(const EncodedImage& image) {
  PixelBudget budget;
  std::vector<StoredPage> pages;
  for (int next = next_pnm_character(image.stream); next != EOF; next = next_pnm_character(image.stream)) {
    if (next != 'P') {
      require_no_surplus("PGM/PPM", image, std::ftell(image.stream));
      break;
    }
    pages.push_back(read_pnm_page(image.stream, budget));
  }
  return pages;
}

}  // namespace kilnsight
