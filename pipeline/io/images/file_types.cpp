#include "io/images/file_types.hpp"

#include <array>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {

bool has_image_extension(std::string_view name) {
  static const std::set<std::string> extensions = {"jpg",  "jpeg", "jpe", "jfif", "png",  "bmp", "dib", "tif", "tiff",
                                                   "pgm",  "ppm",  "pnm", "pbm",  "webp", "gif", "jp2", "jxl", "heic",
                                                   "heif", "avif", "exr", "raw",  "dng",  "cr2", "cr3", "nef", "arw"};
  return extensions.contains(extension_of(name));
}

std::string_view image_format(std::FILE* stream) {
  using namespace std::string_view_literals;
  std::array<char, 16> buffer{};
  const std::string_view head(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream));
  std::rewind(stream);
  const auto has = [&](std::size_t at, std::string_view mark) {
    return head.size() >= at && head.substr(at).starts_with(mark);
  };
  if (has(0, "\xff\xd8\xff")) return "JPEG";
  if (has(0, "\x89PNG")) return "PNG";
  if (has(0, "II*\0"sv) || has(0, "MM\0*"sv) || has(0, "II+\0"sv) || has(0, "MM\0+"sv)) return "TIFF";
  if (has(0, "BM") && has(15, "\0"sv)) return "BMP";
  if (head.size() > 2 && std::isspace(static_cast<unsigned char>(head[2])) != 0) {
    if (has(0, "P2") || has(0, "P3") || has(0, "P5") || has(0, "P6")) return "PGM/PPM";
    if (has(0, "P1") || has(0, "P4")) return "PBM";
  }
  if (has(0, "GIF8")) return "GIF";
  if (has(8, "WEBP")) return "WebP";
  if (has(4, "ftyphei") || has(4, "ftypmif1") || has(4, "ftypavif")) return "HEIF";
  if (has(4, "jP  ")) return "JPEG 2000";
  return {};
}

std::string extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  return dot == std::string_view::npos || name[dot] == '/' ? "" : lower_case(name.substr(dot + 1));
}

std::string without_image_extension(const std::string& name) {
  return has_image_extension(name) ? name.substr(0, name.rfind('.')) : name;
}

bool is_sidecar(std::string_view file_name) {
  static const std::set<std::string> extensions = {"txt", "csv",   "tsv",  "json", "jsonl",   "xml",
                                                   "xmp", "yaml",  "yml",  "md",   "log",     "ini",
                                                   "db",  "cache", "html", "aae",  "ds_store"};
  return file_name.starts_with("._") || extensions.contains(extension_of(file_name));
}

bool is_image_file(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  if (name.starts_with('.') || is_sidecar(name)) return false;
  if (has_image_extension(name)) return true;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  const Stream stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  return stream && !image_format(stream.get()).empty();
}

}  // namespace kilnsight
