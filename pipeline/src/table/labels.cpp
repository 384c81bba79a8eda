#include "table/labels.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>

#include <map>

namespace kilnsight::table {
namespace {

/// Equal for labels that differ only in case, Unicode form or a full stop at the end.
std::string folded_label(std::string_view label) {
  if (label.ends_with('.')) label.remove_suffix(1);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (folding == nullptr) throw std::runtime_error(u_errorName(status));
  std::string folded;
  return folding->normalize(icu::UnicodeString::fromUTF8(label), status).toUTF8String(folded);
}

}  // namespace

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
    const std::string_view name = row.cell(index);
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
    const auto found = std::ranges::find(labels.classes, row.cell(index));
    labels.of_row.push_back(found == labels.classes.end() ? -1 : static_cast<int>(found - labels.classes.begin()));
  }
  return labels;
}

}  // namespace kilnsight::table
