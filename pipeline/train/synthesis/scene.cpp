#include "train/synthesis/scene.hpp"

#include <xxhash.h>

#include <cstring>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/features/large_matrix.hpp"
#include "train/synthesis/chance.hpp"

namespace kilnsight {
namespace {

struct ZoneOptions {
  /// Only the most defective few cells stand for a defect, since the others would teach that ordinary surface is one:
  /// a share of a mask's cells, a share of a box's longer side in cells, and a number of an unmarked image's.
  double kept_of_mask = 0.25;
  double kept_of_box_side = 0.5;
  int kept_of_image = 10;
  /// Cells this near to a defect see it in their neighbourhood, so they are not known to be good.
  int doubtful_cells = 2;
  /// A speckled mask of more pieces is one zone.
  int most_pieces = 100;
  /// At a coarse level, a labelled defect that is shorter than this in pixels is left to the finer ones.
  int least_length = 6;
};
constexpr ZoneOptions kZones;

// Of a scene's synthetic defects, where there are real ones to cut and paste.
constexpr double kPastedShare = 0.45;

// The cells in which `marked`, whose corner is at `origin` in the frame, has more than a stray pixel.
std::vector<cv::Point> marked_cells(const cv::Mat1b& marked, cv::Point origin, cv::Size cell) {
  const cv::Point first(origin.x / cell.width, origin.y / cell.height);
  const cv::Size offset(origin.x % cell.width, origin.y % cell.height);
  cv::Mat1i counts(features::cell_grid(marked.size() + offset, cell), 0);
  int most = 0;
  for (int y = 0; y < marked.rows; ++y) {
    if (std::memchr(marked[y], 255, marked.cols) == nullptr) continue;
    int* count = counts[(y + offset.height) / cell.height];
    for (int x = -offset.width; x < marked.cols; x += cell.width, ++count) {
      *count += std::count(marked[y] + std::max(x, 0), marked[y] + std::min(x + cell.width, marked.cols), 255);
      most = std::max(most, *count);
    }
  }
  std::vector<cv::Point> cells;
  cv::findNonZero(counts > std::floor(most / 5.0), cells);
  for (cv::Point& each : cells) each += first;
  return cells;
}

Zone make_zone(int label, std::vector<cv::Point> cells, bool tight) {
  const cv::Rect extent = cv::boundingRect(cells);
  // A box may hold no more than a line from one side to the other.
  const int keep = cvCeil(tight ? kZones.kept_of_mask * static_cast<double>(cells.size())
                                : kZones.kept_of_box_side * std::max(extent.width, extent.height));
  return {label, std::move(cells), keep, tight};
}

void add_zone(Zone zone, Scene& scene) {
  const int margin = kZones.doubtful_cells;
  const cv::Rect grid({}, scene.doubtful.size());
  for (const cv::Point cell : zone.cells) {
    const cv::Rect near = cv::Rect(cell.x - margin, cell.y - margin, 2 * margin + 1, 2 * margin + 1) & grid;
    for (int y = near.y; y < near.br().y; ++y) std::fill_n(&scene.doubtful(y, near.x), near.width, 255);
  }
  zone.tight = zone.tight || scene.doubtful.total() == 1;
  if (!zone.cells.empty()) scene.defects.push_back(std::move(zone));
}

void add_labelled_zone(Zone zone, cv::Size extent, int reduction, Scene& scene) {
  if (reduction == 1 || std::max(extent.width, extent.height) >= kZones.least_length)
    return add_zone(std::move(zone), scene);
  for (const cv::Point cell : zone.cells) scene.doubtful(cell) = 255;
}

void add_mask_zones(int label, const cv::Mat& marked, int reduction, Scene& scene) {
  cv::Mat pieces;
  cv::Mat1i boxes;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(marked, pieces, boxes, centres);
  if (count > kZones.most_pieces) {
    return add_zone(make_zone(label, marked_cells(marked, {}, scene.cell_size), true), scene);
  }
  for (int piece = 1; piece < count; ++piece) {
    const cv::Rect box(boxes(piece, 0), boxes(piece, 1), boxes(piece, 2), boxes(piece, 3));
    const bool is_box = boxes(piece, cv::CC_STAT_AREA) == box.area();
    add_labelled_zone(make_zone(label, marked_cells(pieces(box) == piece, box.tl(), scene.cell_size), !is_box),
                      box.size(), reduction, scene);
  }
}

void add_masked_classes(const TrainingFrame& source, int reduction, Scene& scene) {
  for (auto& [label, marked] : masks_by_class(source)) {
    // A thin crack must not vanish from a coarse level's mask.
    if (reduction > 1) cv::dilate(marked, marked, cv::Mat::ones(reduction, reduction, CV_8U));
    cv::resize(marked, marked, scene.frame.size(), 0, 0, cv::INTER_NEAREST);
    add_mask_zones(label, marked, reduction, scene);
  }
}

void add_mark_zones(const TrainingFrame& source, int reduction, Scene& scene) {
  const double scale = static_cast<double>(scene.frame.cols) / source.area.width;
  std::vector<std::pair<Zone, cv::Size>> zones;
  for (const Mark& mark : source.example->marks) {
    std::vector<cv::Point> polygon;
    for (const cv::Point2f corner : mark.polygon) {
      polygon.emplace_back((cv::Point2d(corner.x * source.seen.size.width, corner.y * source.seen.size.height) -
                            cv::Point2d(source.area.tl())) *
                           scale);
    }
    const cv::Rect whole = cv::boundingRect(polygon);
    const cv::Rect box = whole & cv::Rect({}, scene.frame.size());
    if (box.empty() || mark.label == kGood) continue;
    cv::Mat1b marked(box.size(), 0);
    cv::fillPoly(marked, std::vector{polygon}, 255, cv::LINE_8, 0, -box.tl());
    zones.emplace_back(make_zone(mark.label, marked_cells(marked, box.tl(), scene.cell_size),
                                 cv::countNonZero(marked) < 0.95 * box.area()),
                       box.size());
  }
  // A pinhole inside a scratch's box is not part of the scratch.
  std::ranges::stable_sort(zones, {}, [](const auto& zone) { return zone.first.cells.size(); });
  for (auto& [zone, extent] : zones) {
    std::vector<cv::Point> unclaimed;
    std::ranges::copy_if(zone.cells, std::back_inserter(unclaimed),
                         [&](cv::Point cell) { return scene.doubtful(cell) == 0; });
    if (2 * unclaimed.size() > zone.cells.size()) zone.cells = std::move(unclaimed);
    add_labelled_zone(std::move(zone), extent, reduction, scene);
  }
}

Scene labelled_scene(const cv::Mat& frame, features::Capture capture, const TrainingFrame& source,
                     const features::Descriptor& descriptor) {
  const cv::Size cell = descriptor.cell_size(frame.size());
  Scene scene{frame, std::move(capture), cell, {}, cv::Mat1b(features::cell_grid(frame.size(), cell), 0)};
  if (!source.example->marks.empty()) {
    add_mark_zones(source, descriptor.reduction, scene);
  } else if (source.located && source.label() != kGood) {
    add_masked_classes(source, descriptor.reduction, scene);
  } else if (source.label() != kGood) {
    Zone anywhere{.label = source.label(), .keep = kZones.kept_of_image};
    cv::findNonZero(~scene.doubtful, anywhere.cells);
    add_zone(std::move(anywhere), scene);
  }
  return scene;
}

// Tries a few masks for one that lies clear of the scene's other defects, and applies that.
template <class Cut, class Apply>
bool add_defect(int label, Scene& scene, Cut cut, Apply apply) {
  for (int tries = 0; tries < 4; ++tries) {
    const AlphaMask mask = cut();
    if (mask.box.empty()) continue;
    std::vector<cv::Point> cells = marked_cells(mask.alpha > 0.3, mask.box.tl(), scene.cell_size);
    if (cells.empty() || std::ranges::any_of(cells, [&](cv::Point cell) { return scene.doubtful(cell) != 0; }))
      continue;
    apply(mask);
    add_zone(make_zone(label, std::move(cells), true), scene);
    return true;
  }
  return false;
}

void cut_and_paste(const CutOut& cut_out, int reduction, Scene& scene, cv::RNG& random) {
  cv::Mat1f relief;
  add_defect(
      cut_out.label, scene,
      [&] { return place_cut_out(cut_out, reduction, scene.frame.size(), scene.capture.outline, random, relief); },
      [&](const AlphaMask& mask) { paste(relief, mask, scene.frame); });
}

// At a somewhat other scale and contrast, as another part of its kind might look.
Scene varied_scene(const features::ImagePyramid::Level& level, const TrainingFrame& source,
                   const features::Descriptor& descriptor, cv::RNG& random) {
  const cv::Mat& frame = level.frame;
  const double scale = std::exp(random.uniform(-0.25, 0.25));
  const double power = std::exp(random.uniform(-0.3, 0.3));
  const double white = frame.depth() == CV_8U ? 255 : 65535;
  const double middle = std::max(source.seen.capture.exposure.brightness * white, 1.0);
  cv::Mat1f curve(1, static_cast<int>(white) + 1);
  std::iota(curve.begin(), curve.end(), 0.0F);
  cv::pow(curve / middle + 1e-3, power, curve);
  // A second rounding to grey levels would add noise that no good part has, so 8-bit values get seven more bits
  // meanwhile.
  const double fineness = frame.depth() == CV_8U ? 128 : 1;
  cv::Mat1w table;
  curve.convertTo(table, CV_16U, middle * fineness);
  // One channel at a time, to spare memory.
  const cv::Size size(cvRound(frame.cols * scale), cvRound(frame.rows * scale));
  const cv::Mat varied = features::large_matrix(size, frame.type());
  cv::Mat1w plane = features::large_matrix(frame.size(), CV_16U);
  cv::Mat1w scaled = features::large_matrix(size, CV_16U);
  cv::Mat row;
  for (int channel = 0; channel < frame.channels(); ++channel) {
    for (int y = 0; y < frame.rows; ++y) {
      cv::extractChannel(frame.row(y), row, channel);
      if (frame.depth() == CV_8U) {
        cv::LUT(row, table, plane.row(y));
      } else {
        for (int x = 0; x < frame.cols; ++x) plane(y, x) = table(row.at<std::uint16_t>(x));
      }
    }
    cv::resize(plane, scaled, {}, scale, scale, cv::INTER_CUBIC);
    for (int y = 0; y < size.height; ++y) {
      scaled.row(y).convertTo(row, frame.depth(), 1 / fineness);
      cv::insertChannel(row, varied.row(y), channel);
    }
  }

  features::Capture capture = level.capture;
  capture.outline = capture.outline.moved(scale);
  return labelled_scene(varied, std::move(capture), source, descriptor);
}

}  // namespace

Scene plain_scene(const features::ImagePyramid::Level& level, const TrainingFrame& source,
                  const features::Descriptor& descriptor) {
  return labelled_scene(level.frame, level.capture, source, descriptor);
}

Canvas canvas_of(const TrainingFrame& source, const features::Descriptor& descriptor) {
  return {source.look, descriptor.reduction, source.part_width() / descriptor.reduction, source.seen.printed};
}

bool add_synthetic_defect(const DefectParameters& defect, int label, Scene& scene, cv::RNG& random) {
  return add_defect(
      label, scene,
      [&] {
        return place_defect(defect, {scene.frame.size(), scene.cell_size, scene.doubtful}, scene.capture.outline,
                            random);
      },
      [&](const AlphaMask& mask) { paint(defect, mask, scene.frame, random); });
}

cv::RNG SceneKey::random(int seed) const {
  const std::array words{frame, variant, seed};
  return {XXH3_64bits(words.data(), sizeof(words))};
}

int defects_per_scene(const TrainingFrame& source, const features::Descriptor& descriptor) {
  return descriptor.has_one_cell() ? 1
                                   : std::clamp<int>(source.area.area() / std::pow(descriptor.reduction, 2) / 12'000,
                                                     descriptor.reduction == 1 ? 5 : 2, 300);
}

Scene make_scene(const TrainingContext& context, const features::ImagePyramid::Level& level, SceneKey key) {
  const TrainingFrame& source = context.frames[key.frame];
  const features::Descriptor& descriptor = *context.descriptor;
  cv::RNG random = key.random(context.recipe.training.seed);
  if (key.variant == 0) return plain_scene(level, source, descriptor);
  if (!key.synthetic()) return varied_scene(level, source, descriptor, random);

  const cv::Mat copy = features::large_matrix(level.frame.size(), level.frame.type());
  level.frame.copyTo(copy);
  Scene scene = plain_scene({copy, level.capture}, source, descriptor);
  scene.defects.clear();
  if (descriptor.has_one_cell()) {
    add_synthetic_defect(wide_defect(level.frame.size(), random), context.unknown(), scene, random);
    return scene;
  }
  // Only this fold's, so that a member that goes without the fold sees none of its defects.
  std::vector<const CutOut*> cut_outs;
  for (const CutOut& cut_out : context.cut_outs) {
    if (cut_out.fold == source.fold &&
        (descriptor.reduction == 1 || std::max(cut_out.alpha.rows, cut_out.alpha.cols) > 16 + 4 * descriptor.reduction))
      cut_outs.push_back(&cut_out);
  }
  const Canvas canvas = canvas_of(source, descriptor);
  for (int k = defects_per_scene(source, descriptor); k > 0; --k) {
    if (!cut_outs.empty() && chance(random, kPastedShare)) {
      cut_and_paste(*cut_outs[random.uniform(0, static_cast<int>(cut_outs.size()))], descriptor.reduction, scene,
                    random);
    } else {
      add_synthetic_defect(random_defect(canvas, random), context.unknown(), scene, random);
    }
  }
  return scene;
}

}  // namespace kilnsight
