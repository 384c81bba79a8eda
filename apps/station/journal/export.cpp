#include "station/journal/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/images/encoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "station/journal/history.hpp"
#include "station/journal/reviews.hpp"
#include "station/refusal.hpp"

namespace kilnsight::station {
namespace {

namespace fs = std::filesystem;
using nlohmann::ordered_json;

constexpr std::size_t kLongestStem = 120;
constexpr std::string_view kJpegStart = "\xff\xd8";

/// The shots that the label is true of. A defect is on one view, not on all: where it was marked or found.
std::set<int> labelled_shots(const ordered_json& dossier) {
  const ordered_json& review = dossier.at("review");
  const ordered_json& shots = dossier.at("shots");
  std::set<int> chosen;
  for (const ordered_json& box : review.at("boxes")) chosen.insert(box.at("shot").get<int>());
  if (chosen.empty()) {
    std::map<std::string, int> last_of_view;
    for (int position = 0; position < std::ssize(shots); ++position)
      last_of_view[shots[position].at("view")] = position;
    for (int position = 0; position < std::ssize(shots); ++position) {
      const ordered_json& regions = shots[position].at("regions");
      const bool has_strongest = !regions.empty() && regions.front() == 0;
      const bool is_last = last_of_view[shots[position].at("view")] == position;
      const bool whole_part = review.at("class") == kGoodLabel || last_of_view.size() == 1;
      if (whole_part ? is_last : has_strongest) chosen.insert(position);
    }
  }
  std::erase_if(chosen, [&](int position) { return !shots.at(position).at("judged").get<bool>(); });
  return chosen;
}

std::string plain_stem(const std::string& text) {
  std::string stem = text.substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return stem;
}

void write_new_file(const fs::path& file, std::string_view bytes) {
  fs::create_directories(file.parent_path());
  write_file(file, bytes);
}

cv::Mat box_mask(const ordered_json& boxes, int position, cv::Size size) {
  cv::Mat mask;
  for (const ordered_json& box : boxes) {
    if (box.at("shot") != position) continue;
    if (mask.empty()) mask = cv::Mat::zeros(size, CV_8U);
    mask(cv::Rect(box.at("x"), box.at("y"), box.at("width"), box.at("height")) & cv::Rect({}, size)).setTo(255);
  }
  return mask;
}

/// Each page as the camera stored it. Training reads an export with the same recipe, and must not scale it twice.
std::vector<cv::Mat> stored_pages(std::string_view bytes, CaptureOptions capture) {
  capture.bayer = Bayer::none;
  std::vector<cv::Mat> pages = decode_frames(bytes, capture);
  const double white = (1 << capture.bit_depth.value_or(16)) - 1;
  for (cv::Mat& page : pages) {
    if (page.depth() == CV_16U) page.convertTo(page, -1, white / UINT16_MAX);
  }
  return pages;
}

void export_shot(Database& db, const Product& product, const ordered_json& dossier, int position,
                 const fs::path& folder) {
  const ordered_json& review = dossier.at("review");
  const RowId inspection = review.at("inspection");
  const std::string label = review.at("class");
  const KeptShot shot = kept_shot(db, inspection, position);
  const std::vector<cv::Mat> frames = stored_pages(shot.file_bytes, product.inspector.recipe().capture);
  const cv::Mat& frame = frames.at(shot.page);

  fs::path name = dossier.at("shots").at(position).at("file").get<std::string>();
  // A camera's frame, or one page of many, becomes a PNG file, which every labelling tool opens.
  const bool named = has_image_extension(name.native());
  const bool as_it_came = frames.size() == 1 && (named || shot.file_bytes.starts_with(kJpegStart));
  const std::string bytes = as_it_came ? shot.file_bytes : encode_png(frame);
  const std::string extension = as_it_came && named ? name.extension().string() : extension_for(bytes);
  if (named) name.replace_extension();
  // The name says how the image was chosen, wherever it is moved: training measures no rate on those that were stopped.
  const bool audited = dossier.at("result").at("route") == name_of(Route::accept);
  const std::string stem =
      fmt::format("{}-{}{}-{}", plain_stem(name.string()), audited ? "audit" : "r", inspection, position);
  write_new_file(folder / label / (stem + extension), bytes);
  if (const cv::Mat mask = box_mask(review.at("boxes"), position, frame.size()); !mask.empty()) {
    write_new_file(folder / "masks" / label / (stem + ".png"), encode_png(mask));
  }
}

}  // namespace

std::string extension_for(std::string_view bytes) { return bytes.starts_with(kJpegStart) ? ".jpg" : ".png"; }

std::map<std::string, int> write_reviews(Database& db, const Product& product, const fs::path& folder,
                                         const std::set<RowId>& held_back) {
  std::map<std::string, int> images;
  for (Statement row = db.query("SELECT id FROM results WHERE status = 'labelled' AND product = ?", product.name);
       row.next();) {
    if (held_back.contains(row.integer(0))) continue;
    const ordered_json dossier = dossier_json(db, row.integer(0));
    for (const int position : labelled_shots(dossier)) {
      export_shot(db, product, dossier, position, folder);
      ++images[dossier.at("review").at("class")];
    }
  }
  return images;
}

Export export_reviews(Database& db, const Product& product, const fs::path& exports) {
  std::string name = fmt::format("{}-{}", plain_stem(product.name), iso_time(timestamp_now()));
  std::erase(name, ':');
  Export written{.folder = fs::absolute(exports / name)};
  const fs::path partial = exports / ("." + name);
  try {
    written.images = write_reviews(db, product, partial);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(partial, ignored);
    throw;
  }
  if (written.images.empty()) {
    throw Refusal(Refusal::Cause::conflict, "no image of " + in_quotes(product.name) + " has been reviewed yet");
  }
  fs::rename(partial, written.folder);
  return written;
}

}  // namespace kilnsight::station
