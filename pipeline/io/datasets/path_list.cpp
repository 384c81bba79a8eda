
#include <sstream>

#include "base/files.hpp"
#include "kilnsight/pipeline/parts.hpp"

namespace kilnsight {

std::vector<std::filesystem::path> read_path_list(const std::filesystem::path& list) {
  constexpr std::size_t kLongestList = 1024 * kMebibyte;
  std::string text = read_file(list == "-" ? "/dev/stdin" : list, kLongestList);
  // Without a byte-order mark the bytes are the names, which need not be UTF-8.
  if (text.starts_with("\xEF\xBB\xBF") || text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    text = decode_text(text, list.string());
  }
  // `find -print0` ends each name with a zero, so that it may hold line breaks.
  const char separator = text.find('\0') == std::string::npos ? '\n' : '\0';

  std::vector<std::filesystem::path> paths;
  std::istringstream lines(std::move(text));
  for (std::string line; std::getline(lines, line, separator);) {
    if (separator == '\n' && line.ends_with('\r')) line.pop_back();
    if (!line.empty()) paths.emplace_back(line);
  }
  return paths;
}

}  // namespace kilnsight
