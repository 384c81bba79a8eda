#include <fmt/format.h>

#include <memory>
#include <opencv2/core.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "calibrate/chessboard.hpp"
#include "calibrate/lamp.hpp"
#include "commands.hpp"
#include "config/camera_file.hpp"
#include "console.hpp"
#include "io/images/image_file.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

// In pixels, and as a share of the frame.
constexpr double kMostBoardError = 1.5;
constexpr double kLeastBoardCoverage = 0.4;

struct CalibrateArguments {
  Paths boards;
  std::pair<int, int> corners;
  double square_mm = 0;
  Paths whites;
  std::filesystem::path output;
  RecipeChanges changes;
};

struct RelightArguments {
  std::filesystem::path model;
  std::filesystem::path before;
  std::filesystem::path after;
  std::filesystem::path output;
};

/// The first photograph sets the camera's frame.
cv::Mat read_photograph(const ImageFile& image, const CaptureOptions& options, features::Camera& camera) {
  cv::Mat frame = read_frames(image.path, options).front();
  if (camera.frame.empty()) camera.frame = frame.size();
  if (frame.size() == camera.frame) return frame;
  throw InputError(image.path, fmt::format("it is {} x {} pixels, and the first photograph {} x {}", frame.cols,
                                           frame.rows, camera.frame.width, camera.frame.height));
}

void measure_geometry(const CalibrateArguments& arguments, const CaptureOptions& options, features::Camera& camera) {
  const calibrate::Chessboard board{{arguments.corners.first, arguments.corners.second}, arguments.square_mm};
  std::vector<calibrate::BoardView> views;
  for (const std::filesystem::path& path : arguments.boards) {
    for (const ImageFile& image : require_images({path})) {
      calibrate::BoardView view = calibrate::find_board(read_photograph(image, options, camera), board.corners);
      const InputError missing(image.path, fmt::format("it shows no whole board with {} x {} inner corners",
                                                       board.corners.width, board.corners.height));
      if (view.empty() && views.empty()) throw InputError(missing.what());
      if (view.empty()) warn(fmt::format("{}; left out", missing.what()));
      if (views.empty())
        print(fmt::format("The plane of the parts is that of the board in {}.\n", printable(image.name)));
      if (!view.empty()) views.push_back(std::move(view));
    }
  }
  const auto [geometry, error, coverage] = calibrate::fit_geometry(views, board, camera.frame);
  if (!(error < kMostBoardError))
    throw InputError(
        fmt::format("the corners miss any lens by {:.1f} px; use a flat board, and sharp photographs", error));
  if (coverage < kLeastBoardCoverage) {
    warn(fmt::format("the boards reach only {} of the frame; add photographs with the board near each corner",
                     wording::percent(coverage)));
  }
  camera.geometry = geometry;
  print(fmt::format("The lens fits {} to {:.2f} px. A pixel at the centre is {:.4g} mm.\n",
                    wording::counted(views.size(), "board"), error, central_pixel_size(camera)));
}

void measure_flat_field(const Paths& whites, const CaptureOptions& options, features::Camera& camera) {
  calibrate::FlatField field;
  for (const ImageFile& image : require_images(whites)) {
    const cv::Mat frame = read_photograph(image, options, camera);
    try {
      field.add(frame);
    } catch (const InputError& error) {
      throw InputError(image.path, error.what());
    }
  }
  camera.flat_field = field.gains();
  double least = 0;
  double most = 0;
  cv::minMaxIdx(camera.flat_field.reshape(1), &least, &most);
  print(fmt::format("The flat field's gains run from {:.2f} to {:.2f}.\n", least, most));
}

void run_calibrate(const CalibrateArguments& arguments) {
  if (arguments.boards.empty() && arguments.whites.empty()) throw InputError("give --board, --white or both");
  const CaptureOptions options = load_recipe(arguments.changes).capture;
  prepare_own_file(arguments.output, arguments.changes);
  features::Camera camera;
  if (!arguments.boards.empty()) measure_geometry(arguments, options, camera);
  if (!arguments.whites.empty()) measure_flat_field(arguments.whites, options, camera);
  write_file(arguments.output, camera_yaml(camera));
  note(fmt::format("Wrote {}. Name it as capture.calibration in the recipe, and train.",
                   printable(arguments.output.string())));
}

void run_relight(const RelightArguments& arguments) {
  const Model relit = calibrate::relight(require_model(arguments.model), arguments.before, arguments.after);
  prepare_own_file(arguments.output, {});
  relit.save(arguments.output);
  print(fmt::format("Wrote model {} to {}, with gains of {} for red, green and blue.\n", relit.id(),
                    printable(arguments.output.string()), fmt::join(relit.recipe().capture.gains.value(), ", ")));
}

}  // namespace

void add_calibrate(CLI::App& app) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CLI::App& command = *app.add_subcommand("calibrate", "Measure a camera's distortion, millimetres and light");
  CLI::Option* board = command
                           .add_option("--board", arguments->boards,
                                       "Photographs of a chessboard; the first lies where the parts' faces do")
                           ->type_name("PATH");
  board->needs(command.add_option("--corners", arguments->corners, "The board's inner corners, such as 9x6")
                   ->delimiter('x')
                   ->type_name("COLUMNSxROWS")
                   ->check(CLI::Range(3, 200).description(""))
                   ->needs(board));
  board->needs(command.add_option("--square", arguments->square_mm, "The side of a square, in millimetres")
                   ->type_name("MM")
                   ->check(CLI::Range(0.01, 1000.0).description(""))
                   ->needs(board));
  command.add_option("--white", arguments->whites, "Photographs of a plain white tile")->type_name("PATH");
  command.add_option("-o,--output", arguments->output, "The camera file to write")->type_name("FILE")->required();
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_calibrate(*arguments); });
}

void add_relight(CLI::App& app) {
  const auto arguments = std::make_shared<RelightArguments>();
  CLI::App& command = *app.add_subcommand("relight", "Restore a model after a change of lamp, from a kept tile");
  command.add_option("MODEL", arguments->model, "A model from `train`")->type_name("")->required();
  command.add_option("BEFORE", arguments->before, "The tile under the lamp that the model knows")
      ->type_name("")
      ->required();
  command.add_option("AFTER", arguments->after, "The same tile under the new lamp")->type_name("")->required();
  command.add_option("-o,--output", arguments->output, "The model file to write")->type_name("MODEL")->required();
  command.callback([arguments] { run_relight(*arguments); });
}

}  // namespace kilnsight::cli
