#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include <span>

#include "base/csv.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

/// Unset where no image could be judged.
std::optional<double> membership_in(const Record& record, std::string_view class_name);

/// What the part is boxed by, such as "grade second", "shade B" and "calibre 05"; nothing for a plant that does not.
Names box_of(const Record& record);

/// A column of a CSV file, and where a record's JSON has its value.
struct RecordColumn {
  const char* name;
  const char* place;
};

inline constexpr RecordColumn kSortingColumns[] = {{"face", "/face"},
                                                   {"grade", "/grade"},
                                                   {"calibre", "/size/calibre"},
                                                   {"shade", "/shade/class"},
                                                   {"side_top", "/size/sides/0"},
                                                   {"side_right", "/size/sides/1"},
                                                   {"side_bottom", "/size/sides/2"},
                                                   {"side_left", "/size/sides/3"},
                                                   {"L", "/shade/L"},
                                                   {"a", "/shade/a"},
                                                   {"b", "/shade/b"},
                                                   {"delta_e", "/shade/delta_e"}};

void add_columns(const nlohmann::ordered_json& record, std::span<const RecordColumn> columns, CsvRow& row);

/// The `rules` field of a record.
nlohmann::ordered_json rules_json(const Record& record);

inline constexpr const char* kProvisionalCaution =
    "The model is provisional: it was measured on under 20 defective parts, too few to know its escapes.";

}  // namespace kilnsight
