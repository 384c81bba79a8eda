#include "report/pages/page.hpp"

#include <fmt/core.h>

#include <fstream>
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/outputs.hpp"
#include "base/text.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "report_files.hpp"

namespace kilnsight {
namespace {

namespace mustache = kainjow::mustache;

mustache::data template_data(const nlohmann::ordered_json& value) {
  if (value.is_object()) {
    mustache::data object;
    for (const auto& item : value.items()) object[item.key()] = template_data(item.value());
    return object;
  }
  if (value.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const auto& item : value) list.push_back(template_data(item));
    return list;
  }
  if (value.is_number()) return value.dump();
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_null() || value.get_ref<const std::string&>().empty()) return false;
  return printable(value.get_ref<const std::string&>());
}

mustache::data template_file(const std::string& name) {
  return mustache::partial([name] { return std::string(web::embedded_file(name)); });
}

bool is_kilnsight_page(const std::filesystem::path& file) {
  std::string start(256, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find(R"(<meta name="generator" content="Kilnsight">)") != std::string::npos;
}

}  // namespace

std::filesystem::path prepare_report(const std::filesystem::path& folder) {
  std::filesystem::path file = report_file(folder);
  prepare_output_file(file);
  if (std::filesystem::is_regular_file(file) && !is_kilnsight_page(file)) {
    throw InputError(file.string() + " is not a Kilnsight report, so it is kept; choose another folder");
  }
  return file;
}

void write_page(const std::filesystem::path& file, const std::string& name, const nlohmann::ordered_json& values) {
  mustache::data data = template_data(values);
  data["content"] = template_file(name);
  data["style_sheet"] = template_file("report.css");
  data["part_card"] = template_file("part.html");

  mustache::mustache layout{std::string(web::embedded_file("layout.html"))};
  const std::string page = layout.render(data);
  if (!layout.is_valid()) throw std::logic_error(name + ": " + layout.error_message());
  write_file(file, page);
}

std::string degree_text(double degree) { return fmt::format("{:.2f}", degree); }

std::string css_percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

}  // namespace kilnsight
