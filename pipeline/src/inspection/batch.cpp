#include "kilnsight/pipeline/batch.hpp"

#include <fmt/format.h>

#include <sstream>

#include "base/in_order.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/files.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

InspectedPart inspect_part(const Inspector& inspector, const Part& part) {
  InspectedPart inspected{.part = part};
  for (const ImageFile& image : part.images) {
    for (Evidence& page : inspector.analyse_file(image)) inspected.views.push_back(std::move(page));
  }
  inspected.record = inspector.decide(part.id, inspected.views);
  return inspected;
}

void inspect_parts(const Inspector& inspector, std::span<const Part> parts,
                   const std::function<void(const InspectedPart&)>& take) {
  work_in_order(
      parts.size(), [&](std::size_t index) { return inspect_part(inspector, parts[index]); },
      [&](std::size_t, const InspectedPart& inspected) { take(inspected); });
}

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

void RouteCounts::add(const Record& record) { ++counts_[{record.route, record.reason}]; }

std::size_t RouteCounts::total() const {
  std::size_t sum = 0;
  for (const auto& [key, count] : counts_) sum += count;
  return sum;
}

std::size_t RouteCounts::of(Route route) const {
  std::size_t sum = 0;
  for (const auto& [key, count] : counts_) sum += key.first == route ? count : 0;
  return sum;
}

std::string RouteCounts::reasons(Route route) const {
  std::vector<std::string> items;
  for (const auto& [key, count] : counts_) {
    if (key.first == route) items.push_back(fmt::format("{} {}", count, name_of(key.second)));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

std::string RouteCounts::in_words() const {
  std::string words = fmt::format("{}: {} accept, {} review, {} resample", wording::counted(total(), "part"),
                                  of(Route::accept), of(Route::review), of(Route::resample));
  if (of(Route::reject) > 0) words += fmt::format(", {} reject", of(Route::reject));
  return words;
}

}  // namespace kilnsight
