#include "station/serve.hpp"

#include "commands.hpp"

namespace kilnsight::cli {

void add_serve(CLI::App& app) {
  const auto options = std::make_shared<station::ServeOptions>();
  CLI::App& command = *app.add_subcommand("serve", "Run an inspection station, with its page for operators");
  command.add_option("MODEL", options->model, "A model from `train`; without one, teach a product on the page")
      ->type_name("");
  command.add_option("--data", options->data, "The folder for the journal and the taught products")
      ->type_name("DIR")
      ->required();
  command.add_option("--port", options->port, "The port of the page and the API; 0 for any free one (default: 8080)")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  command
      .add_option_function<std::string>(
          "--watch", [options](const std::string& folder) { options->watch = folder; },
          "Inspect the images that cameras write to this folder")
      ->type_name("DIR");
  command
      .add_option_function<std::string>(
          "-c,--config", [options](const std::string& file) { options->settings = file; }, "Station settings in YAML")
      ->type_name("FILE");
  command.add_option("--set", options->assignments, "Change one setting of the station or the recipe; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.callback([options] { station::serve(*options); });
}

}  // namespace kilnsight::cli
