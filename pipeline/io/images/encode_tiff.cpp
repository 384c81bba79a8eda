#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

#include <memory>
#include <opencv2/imgproc.hpp>

#include "io/images/encoders.hpp"

namespace kilnsight {

std::string encode_tiff(const cv::Mat& picture) {
  CV_Assert((picture.depth() == CV_8U || picture.depth() == CV_16U) && picture.channels() != 2);
  constexpr int kRowsInStrip = 32;
  const auto require = [](bool succeeded) {
    if (!succeeded) throw std::runtime_error("cannot encode a picture as TIFF");
  };
  // libtiff seeks about in what it writes, and closes the file.
  const int file = memfd_create("frame", MFD_CLOEXEC);
  require(file >= 0);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFFdOpen(file, "frame", "w"), TIFFClose);
  if (!tiff) close(file);
  require(tiff != nullptr);
  const bool grey = picture.channels() == 1;
  for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, int>>{
           {TIFFTAG_IMAGEWIDTH, picture.cols},
           {TIFFTAG_IMAGELENGTH, picture.rows},
           {TIFFTAG_BITSPERSAMPLE, picture.depth() == CV_8U ? 8 : 16},
           {TIFFTAG_SAMPLESPERPIXEL, grey ? 1 : 3},
           {TIFFTAG_PHOTOMETRIC, grey ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
           {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
           {TIFFTAG_ROWSPERSTRIP, kRowsInStrip},
           {TIFFTAG_COMPRESSION, COMPRESSION_ZSTD},
           {TIFFTAG_ZSTD_LEVEL, 1},
           {TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL}}) {
    require(TIFFSetField(tiff.get(), tag, value) == 1);
  }
  cv::Mat strip;
  for (int top = 0; top < picture.rows; top += kRowsInStrip) {
    const cv::Mat rows = picture.rowRange(top, std::min(picture.rows, top + kRowsInStrip));
    grey ? rows.copyTo(strip) : cv::cvtColor(rows, strip, cv::COLOR_BGR2RGB);
    require(TIFFWriteEncodedStrip(tiff.get(), top / kRowsInStrip, strip.data, strip.dataend - strip.data) > 0);
  }
  require(TIFFFlush(tiff.get()) == 1);
  std::string bytes(lseek(file, 0, SEEK_END), '\0');
  require(pread(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return bytes;
}

}  // namespace kilnsight
