#include "io/datasets/masks/legend.hpp"

#include <re2/re2.h>

#include <sstream>

#include "io/datasets/class_numbers.hpp"
#include "io/datasets/labels/annotation.hpp"

namespace kilnsight {
namespace {

/// Pascal VOC deals the bits of a class's number to red, green and blue in turn, from their highest bits down.
MaskColour voc_colour(int number) {
  MaskColour colour = 0;
  for (int bit = 0; bit < 8; ++bit) colour |= (number >> bit & 1) << (23 - 8 * (bit % 3) - bit / 3);
  return colour;
}

struct LegendRow {
  std::string name;
  int number = 0;
  std::optional<MaskColour> colour;
};

MaskColour rgb_colour(const std::string& text) {
  static const RE2 form(R"((\d+)[ ,]+(\d+)[ ,]+(\d+))");
  std::array<unsigned, 3> rgb{};
  if (!RE2::FullMatch(text, form, &rgb[0], &rgb[1], &rgb[2]) || std::ranges::max(rgb) > UINT8_MAX)
    throw InputError(in_quotes(text) + " is not a colour of red, green and blue from 0 to 255");
  return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

LegendRow labelmap_row(const std::string& line, int number) {
  static const RE2 form("([^:]+): *([^:]*?) *(?::.*)?");
  LegendRow row{.number = number};
  std::string colour;
  if (!RE2::FullMatch(line, form, &row.name, &colour))
    throw InputError("expected a class and its colour, as in 'crack:255,0,0::'");
  if (!colour.empty()) row.colour = rgb_colour(colour);
  return row;
}

/// A name, which in CamVid's list follows a colour.
LegendRow listed_row(const std::string& line, int number) {
  static const RE2 form(R"((?:(\d+ +\d+ +\d+)\s+)?(.+))");
  LegendRow row{.number = number};
  std::string colour;
  if (RE2::FullMatch(line, form, &colour, &row.name) && !colour.empty()) row.colour = rgb_colour(colour);
  return row;
}

LegendRow pixel_value_row(const std::string& line) {
  static const RE2 form(R"re("?(\d+)"?[ \t]*[,;\t] *"?([^",;\t]+)"?[,;\t ]*)re");
  LegendRow row;
  if (!RE2::FullMatch(line, form, &row.number, &row.name))
    throw InputError("expected a pixel value and its class, as in '1, crack'");
  return row;
}

}  // namespace

bool may_be_legend(const std::string& name) {
  return name == "labelmap.txt" || name == "label_colors.txt" || name == "_classes.csv" || name == "class_names.txt" ||
         name == "classes.txt";
}

Legend parse_legend(const std::string& text, const std::filesystem::path& file) {
  const std::string form = lower_case(file.filename().string());
  std::vector<LegendRow> rows;
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = trimmed(line);
    const bool is_title = line.starts_with('#') || lower_case(line).find("pixel value") != std::string::npos;
    if (is_title || line.find_first_not_of(",;") == std::string::npos) continue;
    reading(fmt::format("{}:{}", file.string(), number), [&] {
      const int next = static_cast<int>(rows.size());
      LegendRow row = form == "labelmap.txt"   ? labelmap_row(line, next)
                      : form == "_classes.csv" ? pixel_value_row(line)
                                               : listed_row(line, next);
      if (std::max(row.number, next) > UINT8_MAX) throw InputError("a mask has no number above 255");
      row.name = class_name(row.name);
      rows.push_back(std::move(row));
    });
  }
  if (rows.empty() && form != "classes.txt") throw InputError(file, "it names no classes; save it again, or remove it");
  // In YOLO's list 0 is a defect, and nothing says which number that has in a mask.
  const bool has_only_names = form != "_classes.csv" && !rows.empty() && !rows.front().colour;
  if (has_only_names && !ClassNumbers("").marks_good(rows.front().name)) return {};

  Legend legend;
  for (const LegendRow& row : rows) {
    if (row.colour && !legend.emplace(*row.colour, row.name).second)
      throw InputError(file, fmt::format("{} has the colour of another class", in_quotes(row.name)));
  }
  // The same classes may be saved as numbers, in grey or with VOC's palette.
  for (const LegendRow& row : rows) {
    legend.emplace(grey_colour(row.number), row.name);
    if (!row.colour) legend.emplace(voc_colour(row.number), row.name);
  }
  return legend;
}

}  // namespace kilnsight
