#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// The record as docs/records.md describes it, with its fields in that order.
nlohmann::ordered_json record_json(const Record& record);

/// One line of JSON, without a line break. Bytes that are not UTF-8 become U+FFFD, where `dump()` would throw.
std::string json_text(const nlohmann::ordered_json& value);

/// `json_text(record_json(record))`.
std::string record_json_text(const Record& record);

/// The first line of a CSV file of records, and a record's line, each with its line break. `classes` are
/// Model::classes(): each has a column of memberships.
std::string record_csv_header(const std::vector<std::string>& classes);
std::string record_csv_row(const Record& record, const std::vector<std::string>& classes);

/// The same for a table that people read. Ids are padded to `id_width`.
std::string record_table_header(std::size_t id_width);
std::string record_table_row(const Record& record, std::size_t id_width);

}  // namespace kilnsight
