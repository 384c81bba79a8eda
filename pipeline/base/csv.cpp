#include <csv.h>
#include <fmt/core.h>

#include <cmath>

#include "base/csv.hpp"

namespace kilnsight {
namespace {

bool starts_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos && std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

}  // namespace

CsvRow& CsvRow::text(std::string_view value) {
  const std::string safe = (starts_like_formula(value) ? "'" : "") + std::string(value);
  std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
  csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
  return append(quoted);
}

CsvRow& CsvRow::number(double value) { return std::isfinite(value) ? append(fmt::format("{}", value)) : blank(); }

CsvRow& CsvRow::number(double value, int significant_digits) {
  return std::isfinite(value) ? append(fmt::format("{:.{}g}", value, significant_digits)) : blank();
}

CsvRow& CsvRow::blank() { return append(""); }

CsvRow& CsvRow::append(std::string_view cell) {
  if (started_) cells_ += ',';
  started_ = true;
  cells_ += cell;
  return *this;
}

}  // namespace kilnsight
