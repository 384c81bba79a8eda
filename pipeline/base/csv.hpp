#pragma once

#include <string>
#include <string_view>

namespace kilnsight {

/// One line of CSV, cell by cell: `out << CsvRow().text(part).number(score).line()`.
class CsvRow {
 public:
  /// Always quoted. Text that a spreadsheet would run as a formula gets an apostrophe in front.
  CsvRow& text(std::string_view value);
  /// The shortest digits that read back as the same number; an empty cell if it is not finite.
  CsvRow& number(double value);
  CsvRow& number(double value, int significant_digits);
  CsvRow& blank();

  /// With its line end.
  std::string line() const { return cells_ + '\n'; }

 private:
  CsvRow& append(std::string_view cell);

  std::string cells_;
  bool started_ = false;
};

}  // namespace kilnsight
