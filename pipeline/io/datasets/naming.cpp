#include "io/datasets/naming.hpp"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "config/part_pattern.hpp"
#include "io/images/file_types.hpp"

namespace kilnsight {
namespace {

/// A name in a legacy encoding keeps its bytes as escapes; dropped or replaced, they would make two names one.
std::string as_utf8_name(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, name.data(), static_cast<int32_t>(name.size()), &status);
  return status == U_INVALID_CHAR_FOUND ? printable(name) : name;
}

}  // namespace

std::string name_key(std::string_view name) {
  std::string key;
  icu::StringByteSink sink(&key);
  UErrorCode status = U_ZERO_ERROR;
  if (const auto* folding = icu::Normalizer2::getNFKCCasefoldInstance(status))
    folding->normalizeUTF8(0, name, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(fmt::format("cannot compare names: {}", u_errorName(status)));
  key.erase(0, key.find_first_not_of(' '));
  return key.erase(key.find_last_not_of(' ') + 1);
}

std::string folder_prefix(const std::filesystem::path& folder) {
  return (std::filesystem::absolute(folder.empty() ? "." : folder) / "").lexically_normal().string();
}

void keep_common_folder(std::string& prefix, std::string_view other) {
  prefix.erase(std::ranges::mismatch(prefix, other).in1, prefix.end());
  prefix.resize(prefix.rfind('/') + 1);
}

Names distinct_names(const std::vector<FoundImage>& images) {
  std::unordered_set<std::string_view> seen;
  const bool clash =
      !std::ranges::all_of(images, [&](const FoundImage& image) { return seen.insert(image.below).second; });

  std::unordered_map<const std::filesystem::path*, std::string> prefixes;
  if (clash) {
    std::string common = folder_prefix(*images.front().folder);
    for (const FoundImage& image : images) {
      if (!prefixes.contains(image.folder))
        keep_common_folder(common, prefixes[image.folder] = folder_prefix(*image.folder));
    }
    for (auto& [folder, prefix] : prefixes) prefix.erase(0, common.size());
  }
  Names names;
  names.reserve(images.size());
  for (const FoundImage& image : images) names.push_back(as_utf8_name(prefixes[image.folder] + image.below));
  return names;
}

Names part_ids(const std::vector<FoundImage>& images, const Names& names, const PartOptions& options,
               const Notify& warn) {
  const PartPattern pattern(options.pattern);
  Names ids(images.size());
  std::unordered_set<std::string> taken;
  std::unordered_map<std::string, int> claims;
  std::vector<std::size_t> unmatched;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (const auto id = pattern.id_in(as_utf8_name(images[i].below))) {
      taken.insert(ids[i] = *id);
    } else {
      ++claims[ids[i] = without_image_extension(names[i])];
      unmatched.push_back(i);
    }
  }
  for (const std::size_t i : unmatched) {
    if (claims[ids[i]] > 1 || taken.contains(ids[i])) ids[i] = names[i];
    while (!taken.insert(ids[i]).second) ids[i] += '~';
  }
  if (warn && !options.pattern.empty() && !unmatched.empty()) {
    warn(fmt::format("parts.pattern {} does not match {} of {} images, such as {}; each of those is its own part",
                     in_quotes(options.pattern), unmatched.size(), images.size(), in_quotes(names[unmatched.front()])));
  }
  return ids;
}

std::string part_id(const std::string& name, const PartOptions& options) {
  const std::string text = as_utf8_name(name);
  return PartPattern(options.pattern).id_in(text).value_or(without_image_extension(text));
}

}  // namespace kilnsight
