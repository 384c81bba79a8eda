#include <cmath>

#include "base/csv.hpp"
#include "input_support.hpp"
#include "table/labels.hpp"
#include "table/samples.hpp"

namespace kilnsight::table {
namespace {

using input_test::refusal;
using testing::ElementsAre;
using testing::HasSubstr;

Samples samples_in(const std::string& text, const TableOptions& options = {}) {
  return to_samples(parse_grid(text, "t.csv", options.header_row), options);
}

std::vector<double> values_in(const std::string& text, const TableOptions& options = {}) {
  const fuzzy::Matrix values = samples_in(text, options).values;
  return {values.data(), values.data() + values.size()};
}

TEST(CsvWriting, FormulasStayTextAndNumbersStayNumbers) {
  EXPECT_EQ(
      CsvRow().blank().text("=1+1").text(" @x").text("a,\"b\"").number(-1.5).number(NAN).number(2.0 / 3, 2).line(),
      ",\"'=1+1\",\"' @x\",\"a,\"\"b\"\"\",-1.5,,0.67\n");
}

TEST(TableReading, SavedFormsGiveTheCleanValues) {
  const std::string forms[] = {
      "tile,a,b\nx,1.5,2000\ny,-0.25,4\n",
      "\xef\xbb\xbftile,a,b\r\nx,1.5,2000\r\ny,-0.25,4",
      input_test::as_utf16(u"\ufefftile\ta\tb\r\nx\t1.5\t2000\r\ny\t-0.25\t4\r\n"),
      "tile;a;b\nx;1,5;2.000\ny;-0,25;4\n",
      "sep=|\ntile|a|b\nx|1.5|2 000\ny|\u22120.25|+4\n",
      "Kiln 3;;\nExported;today;\n\ntile;a;b;;\nx;1,5;2E3;;\n;;\ny;-25%;4;;\n\n",
      "tile, a, b\n\"x, \"\"big\"\"\n\", \"1.5\" ,\"2,000\"\ny,-.25,4.\n",
      ",tile_id,a,b\n0,17,1.5,2000\n1,18,-0.25,4\n",
  };
  for (const std::string& form : forms) {
    EXPECT_THAT(samples_in(form).features, ElementsAre("a", "b")) << form;
    EXPECT_THAT(values_in(form), ElementsAre(1.5, 2000, -0.25, 4)) << form;
  }
}

TEST(TableReading, FaultsAreNamedWithRowAndColumn) {
  const std::pair<std::string, std::string> cases[] = {
      {"Title\n\na,b\n1,2\n3,\n4,5\n", "t.csv: row 5, column 2 ('b'): the cell is empty"},
      {"a,b\n1,2\n3,4o\n", "row 3, column 2 ('b'): '4o' is not a number"},
      {"a,b\n1,NaN\n3,#DIV/0!\n5,6\n", "row 2, column 2 ('b'): 'NaN' is not a number"},
      {"a;b\n1.234;2\n3;4\n", "may be a fraction or thousands"},
      {"a;b\n1,5;2,5\n3.5;4\n", "row 3, column 1 ('a'): '3.5' does not have the table's decimal mark"},
      {"1,2\n3,4\n5,6\n", "row 1 holds numbers, not names"},
      {"a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 cells"},
      {"a,a\n1,2\n", "two columns have this name"},
      {"a,b\n\"x,1\ny,2\n", "row 2: a quote is not closed"},
      {"tile,a\nx,1\ny,2\nTotal,3\n", "marks a summary"},
      {"tile,a\ncaf\xe9,1\n", "not UTF-8"},
      {"a,b\n", "no rows"},
      {"\n\n", "empty"},
      {std::string(kMaxTableColumns, ',') + "a\n", "past the limit of 2000 columns"},
  };
  for (const auto& [text, words] : cases) {
    EXPECT_THAT(refusal([&table = text] { samples_in(table); }), HasSubstr(words));
  }
}

TEST(TableReading, AWideHeaderOverManyRowsIsPastTheLimitOfCells) {
  std::string text = std::string(kMaxTableColumns - 1, ',') + "a\n";
  for (std::size_t row = 0; row < kMaxTableCells / kMaxTableColumns; ++row) text += "1\n";
  EXPECT_THAT(refusal([&] { samples_in(text); }), HasSubstr("past the limit of 5000000 cells"));
}

TEST(TableReading, OneClassSpelledTwoWaysIsRefused) {
  for (const std::string spelling : {"Glac\u00e9", "glac\u00e9."}) {
    const Grid grid = parse_grid("x,class\n1,glac\u00e9\n2," + spelling + "\n", "t.csv");
    EXPECT_THAT(refusal([&] { read_labels(grid, "class"); }), HasSubstr("spell it one way"));
  }
}

TEST(TableReading, AnAccentIsOneLetterHoweverItIsStored) {
  const Labels labels = read_labels(parse_grid("x,class\n1,glace\u0301\n2,matt\n3,glac\u00e9\n", "t.csv"), "class");
  EXPECT_THAT(labels.of_row, testing::ElementsAre(0, 1, 0));
}

TEST(TableReading, OptionsSettleWhatIsAmbiguous) {
  EXPECT_THAT(values_in("a;b\n1.234;2\n", {.decimal = Decimal::comma}), ElementsAre(1234, 2));
  EXPECT_THAT(values_in("400,410\n1,2\n", {.header_row = 1}), ElementsAre(1, 2));
  EXPECT_THAT(values_in("id,a,b\n7,1,2\n", {.features = {"B", "id"}}), ElementsAre(2, 7));
  EXPECT_THAT(values_in("id,a,b\n7,1,2\n", {.ignore = {"a"}}), ElementsAre(2));
}

TEST(TableReading, DatesAndTimesAreNoNumbers) {
  for (const char* text : {"2024-01-02", "01.02.2024", "1/2", "12:30", "", "-", "%", "0x10", "inf", "1e999"}) {
    EXPECT_FALSE(read_number(text, '.') || read_number(text, ',')) << text;
  }
}

}  // namespace
}  // namespace kilnsight::table
