// usage: read_images FILE...
// Only decodes JPEG files, with libjpeg-turbo on one thread and into one buffer: the cost that no inspection avoids.
#include <cstdio>

#include <jpeglib.h>

#include <fstream>
#include <span>
#include <sstream>
#include <vector>

int main(int argc, char** argv) {
  std::vector<unsigned char> pixels;
  for (const char* file : std::span(argv + 1, argc - 1)) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    jpeg_error_mgr errors{};
    jpeg_decompress_struct info{.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes.view().data()), bytes.view().size());
    jpeg_read_header(&info, TRUE);
    jpeg_start_decompress(&info);
    const std::size_t row_bytes = std::size_t{info.output_width} * info.output_components;
    pixels.resize(std::max(pixels.size(), row_bytes * info.output_height));
    while (info.output_scanline < info.output_height) {
      JSAMPROW row = &pixels[info.output_scanline * row_bytes];
      jpeg_read_scanlines(&info, &row, 1);
    }
    jpeg_destroy_decompress(&info);
  }
}
