#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>
#include <set>
#include <utility>

#include "base/first_few.hpp"
#include "base/in_order.hpp"
#include "base/wording.hpp"
#include "diagnostics/diagnostics.hpp"
#include "diagnostics/photograph.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "report/pages/page.hpp"
#include "report/pictures/canvas.hpp"
#include "report/pictures/pictures.hpp"
#include "train/inventory/face_groups.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t kMostPictures = 200;
constexpr std::size_t kMostCloseUps = 3;
constexpr int kOverviewSide = 420;
constexpr int kCloseUpSide = 140;

/// A mark, or one piece of a mask, in pixels.
struct DefectOutline {
  int label = kGood;
  std::vector<cv::Point> corners;
};

std::vector<DefectOutline> defect_outlines(const TrainingFrame& frame) {
  const cv::Size size = frame.seen.size;
  std::vector<DefectOutline> outlines;
  for (const Mark& mark : frame.example->marks) {
    DefectOutline& outline = outlines.emplace_back(DefectOutline{mark.label});
    for (const cv::Point2d at : mark.polygon)
      outline.corners.emplace_back(cvRound(at.x * size.width), cvRound(at.y * size.height));
  }
  const cv::Mat mask = read_mask(*frame.example, size);
  if (mask.empty()) return outlines;
  std::set<int> labels = {frame.label()};
  for (const auto& [colour, label] : frame.example->palette.classes) labels.insert(label);
  labels.erase(kGood);
  for (const int label : labels) {
    std::vector<std::vector<cv::Point>> pieces;
    cv::findContours(mask == label, pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    for (std::vector<cv::Point>& piece : pieces) outlines.push_back({label, std::move(piece)});
  }
  return outlines;
}

struct ClassCount {
  std::string name;
  std::size_t images = 0;
  std::set<int> parts;
  std::size_t marked_images = 0;
  std::size_t marks = 0;
};

/// A row for each class, and a last one for all. An image counts under every class that is marked in it.
std::vector<ClassCount> count_classes(const Names& classes, std::span<const TrainingFrame> frames) {
  std::vector<ClassCount> counts;
  for (const std::string& name : classes) counts.push_back({name});
  counts.push_back({"all"});
  work_in_order(
      frames.size(), [&](std::size_t index) { return defect_outlines(frames[index]); },
      [&](std::size_t index, const std::vector<DefectOutline>& outlines) {
        std::map<std::size_t, std::size_t> marks = {{frames[index].label(), 0}, {classes.size(), outlines.size()}};
        for (const DefectOutline& outline : outlines) ++marks[outline.label];
        for (const auto& [row, number] : marks) {
          ++counts[row].images;
          counts[row].parts.insert(frames[index].part);
          counts[row].marked_images += number > 0 ? 1 : 0;
          counts[row].marks += number;
        }
      });
  return counts;
}

std::string counts_in_words(const std::vector<ClassCount>& counts) {
  std::size_t width = std::string_view("class").size();
  for (const ClassCount& count : counts) width = std::max(width, count.name.size());
  const auto line = [&](const std::string& name, const auto&... cells) {
    return fmt::format("{:<{}}  {:>6}  {:>6}  {:>13}  {:>6}\n", name, width, cells...);
  };
  std::string words = '\n' + line("class", "images", "parts", "marked images", "marks");
  for (const ClassCount& count : counts)
    words += line(count.name, count.images, count.parts.size(), count.marked_images, count.marks);
  return words;
}

/// As 0xRRGGBB.
int class_colour(int label) {
  constexpr std::array kColours = {0xff3b25, 0x25b7ff, 0xffc400, 0xe040fb, 0x00e5c0, 0xff8a00, 0x7c6bff, 0xb2e000};
  return label == kGood ? 0x1f7d4d : kColours.at((label - 1) % kColours.size());
}

std::string class_css_colour(int label) { return fmt::format("#{:06x}", class_colour(label)); }

/// An area of the frame with the outlines drawn on it, as a data: URI.
std::string outlined_picture(const cv::Mat& frame, cv::Rect area, int side, std::span<const DefectOutline> outlines) {
  cv::Mat picture = canvas::fitted(viewable(frame(area), side), {side, side});
  const double scale = 1.0 * std::max(picture.cols, picture.rows) / std::max(area.width, area.height);
  for (const DefectOutline& outline : outlines) {
    std::vector<cv::Point> corners = outline.corners;
    for (cv::Point& corner : corners) corner = (corner - area.tl()) * scale;
    const int rgb = class_colour(outline.label);
    const int thickness = side < kOverviewSide ? 1 : 2;
    cv::polylines(picture, corners, true, cv::Scalar(rgb & 0xff, rgb >> 8 & 0xff, rgb >> 16), thickness, cv::LINE_AA);
  }
  return data_uri(picture);
}

ordered_json image_card(const TrainingFrame& frame, const cv::Mat& pixels, const Names& classes) {
  const std::vector<DefectOutline> outlines = defect_outlines(frame);
  ordered_json card;
  card["name"] = frame.example->image.name + (frame.page > 0 ? fmt::format("#{}", frame.page + 1) : "");
  card["picture"] = outlined_picture(pixels, {{}, pixels.size()}, kOverviewSide, outlines);
  card["unmarked"] = outlines.empty() && !frame.good();
  std::map<int, int> marks = {{frame.label(), 0}};
  for (const DefectOutline& outline : outlines) ++marks[outline.label];
  for (const auto& [label, number] : marks) {
    card["labels"].push_back({{"class", classes.at(label)},
                              {"colour", class_css_colour(label)},
                              {"count", number > 1 ? std::to_string(number) : ""}});
  }
  for (const DefectOutline& outline : first_few(outlines, kMostCloseUps)) {
    const cv::Rect area = close_up_area(cv::boundingRect(outline.corners), pixels.size());
    card["close_ups"].push_back(outlined_picture(pixels, area, kCloseUpSide, outlines));
  }
  return card;
}

/// Every class gets its turn, with images from all over its list. The good ones come last.
std::vector<const TrainingFrame*> frames_to_picture(std::span<const TrainingFrame> frames) {
  std::map<int, std::vector<const TrainingFrame*>> by_class;
  for (const TrainingFrame& frame : frames) by_class[frame.label()].push_back(&frame);
  std::map<int, std::size_t> shares;
  for (std::size_t left = std::min(kMostPictures, frames.size()); left > 0;) {
    for (const auto& [label, members] : by_class) {
      if (left == 0 || shares[label] == members.size()) continue;
      ++shares[label];
      --left;
    }
  }
  std::vector<const TrainingFrame*> chosen;
  for (const auto& [label, members] : by_class) {
    for (std::size_t k = 0; k < shares[label]; ++k) chosen.push_back(members[k * members.size() / shares[label]]);
  }
  std::ranges::stable_sort(chosen, {}, &TrainingFrame::good);
  return chosen;
}

void write_dataset_page(const std::filesystem::path& file, const Names& classes, std::span<const TrainingFrame> frames,
                        const std::vector<ClassCount>& counts, const CaptureOptions& options, Names cautions) {
  ordered_json page;
  page["title"] = "What training will see";
  page["subject"] =
      wording::counted(frames.size(), "image") + " of " + wording::counted(counts.back().parts.size(), "part");
  for (int label = 0; const ClassCount& count : counts) {
    page["classes"].push_back({{"name", count.name},
                               {"colour", label < std::ssize(classes) ? class_css_colour(label++) : ""},
                               {"images", count.images},
                               {"parts", count.parts.size()},
                               {"marked_images", count.marked_images},
                               {"marks", count.marks}});
  }
  const std::vector<const TrainingFrame*> chosen = frames_to_picture(frames);
  page["selection"] =
      chosen.size() < frames.size() ? fmt::format("{} of the images, from every class", chosen.size()) : "Every image";
  const auto picture = [&](std::size_t index) {
    const TrainingFrame& frame = *chosen[index];
    const cv::Mat pixels = read_frames(frame.example->image.path, options).at(frame.page);
    return std::pair(image_card(frame, pixels, classes), advice_on_mosaic(pixels));
  };
  bool has_mosaic = false;
  work_in_order(chosen.size(), picture, [&](std::size_t index, std::pair<ordered_json, std::string> pictured) {
    page["cards"].push_back(std::move(pictured.first));
    if (!pictured.second.empty() && !std::exchange(has_mosaic, true))
      cautions.push_back(chosen[index]->example->image.name + ": " + pictured.second);
  });
  page["cautions"] = cautions;
  write_page(file, "dataset.html", page);
}

}  // namespace

void check_dataset(const Dataset& dataset, const Recipe& recipe, Names cautions,
                   const std::optional<std::filesystem::path>& folder, const DiagnosticsOutput& output) {
  const Notify warn = [&](const std::string& message) {
    cautions.push_back(message);
    if (output.warn) output.warn(message);
  };
  ProgressMeter progress([&](const TrainingProgress& done) {
    if (output.progress) output.progress(done.share);
    return true;
  });
  progress.begin(TrainingStage::reading, 1, dataset.examples.size());
  std::vector<TrainingFrame> frames = take_inventory(dataset, recipe, warn, progress).frames;
  const FaceGroups faces = group_by_face(frames, recipe, warn);
  // Tiles of one face look like shots of one part until training has taken their print away.
  if (!faces.empty()) number_parts(frames, {});
  warn_of_joined(frames, warn);
  const std::vector<ClassCount> counts = count_classes(dataset.classes, frames);
  output.write(counts_in_words(counts));
  if (!faces.empty()) output.write(fmt::format("The print has {}.\n", wording::counted(faces.size(), "face")));
  if (folder) write_dataset_page(prepare_report(*folder), dataset.classes, frames, counts, recipe.capture, cautions);
}

}  // namespace kilnsight
