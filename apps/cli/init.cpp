#include <fmt/core.h>

#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "default_recipe.hpp"
#include "generator/sample_set.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight::cli {
namespace {

void write_first_try(const std::filesystem::path& folder) {
  if (exists(folder) && !is_directory(folder)) throw InputError(folder, "not a folder");
  // Samples added to an existing train/ would spoil the user's data set, even where no name clashes.
  for (const char* name : {"recipe.yaml", "train", "inspect", "printed"}) {
    if (exists(symlink_status(folder / name))) {
      throw InputError(folder / name, "already exists, so nothing was written; name a new folder");
    }
  }

  std::vector<generator::SampleFile> files = generator::sample_set();
  files.push_back({"recipe.yaml", std::string(configs::embedded_file("default.yaml"))});
  files.push_back({"printed/recipe.yaml", std::string(configs::embedded_file("sorting.yaml"))});
  for (const auto& [path, bytes] : files) {
    create_directories((folder / path).parent_path());
    write_file(folder / path, bytes);
  }
  note(
      fmt::format("Wrote the default recipe and generated images of tiles to {}. In that folder, try:\n\n"
                  "  kilnsight train train -c recipe.yaml -o tiles.ksm\n"
                  "  kilnsight inspect tiles.ksm inspect --report report\n\n"
                  "The same works in its folder printed/, whose tiles are sorted by grade, shade and calibre.",
                  printable(folder.string())));
}

}  // namespace

void add_init(CLI::App& app) {
  CLI::App* command = app.add_subcommand("init", "Write the default recipe and sample images for a first try");
  const CLI::Option* folder =
      command->add_option("DIR", "Folder to write to; nothing in it is overwritten")->type_name("")->required();
  command->callback([folder] { write_first_try(folder->as<std::string>()); });
}

}  // namespace kilnsight::cli
