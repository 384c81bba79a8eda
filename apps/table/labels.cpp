#include "table/labels.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>

#include <map>

#include "base/text.hpp"

namespace kilnsight::table {
namespace {

std::string normalised_text(std::string_view text, const icu::Normalizer2* (*form_of)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = form_of(status);
  if (form == nullptr) throw std::runtime_error(u_errorName(status));
  std::string result;
  return form->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(result);
}

/// An accent that was typed as a character of its own looks the same, so nobody could find and correct it.
std::string label_in(const GridRow& row, std::size_t column) {
  return normalised_text(row.cell(column), icu::Normalizer2::getNFCInstance);
}

}  // namespace

std::string folded_label(std::string_view label) {
  if (label.ends_with('.')) label.remove_suffix(1);
  return normalised_text(label, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::vector<int> Labels::labelled() const {
  std::vector<int> rows;
  for (int row = 0; row < std::ssize(of_row); ++row) {
    if (of_row[row] >= 0) rows.push_back(row);
  }
  return rows;
}

Labels read_labels(const Grid& grid, const std::string& column) {
  if (!grid.find(column))
    grid.refuse(fmt::format("there is no column {}; name the classes' column with --label", in_quotes(column)));
  const std::size_t index = grid.column(column);
  std::map<std::string, std::string> spellings;
  for (const GridRow& row : grid.rows) {
    const std::string name = label_in(row, index);
    if (name.empty()) continue;
    const std::string& first = spellings.try_emplace(folded_label(name), name).first->second;
    if (first != name)
      grid.refuse(row, index, fmt::format("{} is {} above; spell it one way", in_quotes(name), in_quotes(first)));
    if (spellings.size() > kMaxTableClasses) {
      grid.refuse(row, index, fmt::format("past the limit of {} classes", kMaxTableClasses));
    }
  }
  if (spellings.size() < 2) grid.refuse(fmt::format("column {} must hold at least two classes", in_quotes(column)));

  Labels labels;
  for (const auto& [folded, name] : spellings) labels.classes.push_back(name);
  for (const GridRow& row : grid.rows) {
    const auto found = std::ranges::find(labels.classes, label_in(row, index));
    labels.of_row.push_back(found == labels.classes.end() ? -1 : static_cast<int>(found - labels.classes.begin()));
  }
  return labels;
}

}  // namespace kilnsight::table
