#include "io/datasets/labels/xml.hpp"

#include <algorithm>

namespace kilnsight {
namespace {

struct DepthBound : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node&) override { return depth() <= static_cast<int>(kMaxLabelDepth); }
};

}  // namespace

pugi::xml_document parse_label_xml(const std::string& text) {
  constexpr std::ptrdiff_t kMostTags = 10'000'000;
  if (std::ranges::count(text, '<') + std::ranges::count(text, '=') > kMostTags)
    throw InputError(fmt::format("more tags and attributes than the limit of {}", kMostTags));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, parsed.offset), '\n');
    throw InputError(fmt::format("not valid XML: line {}: {}", line, parsed.description()));
  }
  if (DepthBound bound; !document.traverse(bound))
    throw InputError(fmt::format("nested past the limit of {} levels", kMaxLabelDepth));
  if (document.document_element().next_sibling()) throw InputError("not valid XML: more follows the root element");
  return document;
}

}  // namespace kilnsight
