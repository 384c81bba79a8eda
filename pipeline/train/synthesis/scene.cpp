#include "train/synthesis/scene.hpp"

#include <xxhash.h>

#include <opencv2/imgproc.hpp>

#include "kilnsight/features/cell_texture.hpp"
#include "train/synthesis/chance.hpp"

namespace kilnsight {
namespace {

using features::cell_grid;
using features::kCellSize;

// Only the most defective few cells stand for a defect: the others would teach that ordinary surface is one.
constexpr double kKeptOfMask = 0.18;
constexpr double kKeptOfBoxSide = 0.5;
constexpr int kKeptOfImage = 2;
// Cells this near to a defect see it in their neighbourhood.
constexpr int kDoubtfulMargin = 2;
constexpr double kTransplantShare = 0.45;

// The cells in which `marked`, whose corner is at `origin` in the frame, has more than a stray pixel.
std::vector<cv::Point> marked_cells(const cv::Mat1b& marked, cv::Point origin) {
  const cv::Point first(origin.x / kCellSize, origin.y / kCellSize);
  const cv::Point offset = origin - first * kCellSize;
  cv::Mat1b counts(cell_grid(marked.size() + cv::Size(offset)), 0);
  std::uint8_t most = 0;
  for (int y = 0; y < marked.rows; ++y) {
    for (int x = 0; x < marked.cols; ++x) {
      if (marked(y, x) != 0) most = std::max(most, ++counts((y + offset.y) / kCellSize, (x + offset.x) / kCellSize));
    }
  }
  std::vector<cv::Point> cells;
  cv::findNonZero(counts > std::floor(most / 5.0), cells);
  for (cv::Point& cell : cells) cell += first;
  return cells;
}

Zone make_zone(int label, std::vector<cv::Point> cells, bool tight) {
  const cv::Rect extent = cv::boundingRect(cells);
  // A box may hold no more than a line from one side to the other.
  const int keep = cvCeil(tight ? kKeptOfMask * static_cast<double>(cells.size())
                                : kKeptOfBoxSide * std::max(extent.width, extent.height));
  return {label, std::move(cells), keep, tight};
}

void add_zone(Zone zone, Scene& scene) {
  const int margin = kDoubtfulMargin;
  const cv::Rect grid({}, scene.doubtful.size());
  for (const cv::Point cell : zone.cells) {
    const cv::Rect near = cv::Rect(cell.x - margin, cell.y - margin, 2 * margin + 1, 2 * margin + 1) & grid;
    for (int y = near.y; y < near.br().y; ++y) std::fill_n(&scene.doubtful(y, near.x), near.width, 255);
  }
  if (!zone.cells.empty()) scene.defects.push_back(std::move(zone));
}

void add_mask_zones(const Shot& shot, Scene& scene) {
  cv::Mat marked;
  cv::resize(read_mask(*shot.example, shot.size)(shot.area), marked, scene.frame.size(), 0, 0, cv::INTER_NEAREST);
  cv::Mat pieces;
  cv::Mat1i boxes;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(marked, pieces, boxes, centres);
  // A speckled mask must not make thousands of zones.
  if (constexpr int kMostPieces = 100; count > kMostPieces) {
    return add_zone(make_zone(shot.label(), marked_cells(marked, {}), true), scene);
  }
  for (int piece = 1; piece < count; ++piece) {
    const cv::Rect box(boxes(piece, 0), boxes(piece, 1), boxes(piece, 2), boxes(piece, 3));
    const bool is_box = boxes(piece, cv::CC_STAT_AREA) == box.area();
    add_zone(make_zone(shot.label(), marked_cells(pieces(box) == piece, box.tl()), !is_box), scene);
  }
}

void add_mark_zones(const Shot& shot, Scene& scene) {
  const double scale = static_cast<double>(scene.frame.cols) / shot.area.width;
  std::vector<Zone> zones;
  for (const Mark& mark : shot.example->marks) {
    std::vector<cv::Point> polygon;
    for (const cv::Point2f corner : mark.polygon) {
      polygon.emplace_back(
          (cv::Point2d(corner.x * shot.size.width, corner.y * shot.size.height) - cv::Point2d(shot.area.tl())) * scale);
    }
    const cv::Rect whole = cv::boundingRect(polygon);
    const cv::Rect box = whole & cv::Rect({}, scene.frame.size());
    if (box.empty() || mark.label == kGood) continue;
    cv::Mat1b marked(box.size(), 0);
    cv::fillPoly(marked, std::vector{polygon}, 255, cv::LINE_8, 0, -box.tl());
    zones.push_back(
        make_zone(mark.label, marked_cells(marked, box.tl()), cv::countNonZero(marked) < 0.95 * box.area()));
  }
  // A pinhole inside a scratch's box is not part of the scratch.
  std::ranges::stable_sort(zones, {}, [](const Zone& zone) { return zone.cells.size(); });
  for (Zone& zone : zones) {
    std::vector<cv::Point> unclaimed;
    std::ranges::copy_if(zone.cells, std::back_inserter(unclaimed),
                         [&](cv::Point cell) { return scene.doubtful(cell) == 0; });
    if (2 * unclaimed.size() > zone.cells.size()) zone.cells = std::move(unclaimed);
    add_zone(std::move(zone), scene);
  }
}

Scene labelled_scene(const cv::Mat& frame, features::Capture capture, const Shot& shot) {
  Scene scene{frame, std::move(capture), {}, cv::Mat1b(cell_grid(frame.size()), 0)};
  if (!shot.example->marks.empty()) {
    add_mark_zones(shot, scene);
  } else if (shot.located && shot.label() != kGood) {
    add_mask_zones(shot, scene);
  } else if (shot.label() != kGood) {
    scene.doubtful = 255;
    Zone& anywhere = scene.defects.emplace_back(Zone{.label = shot.label(), .keep = kKeptOfImage});
    cv::findNonZero(scene.doubtful, anywhere.cells);
  }
  return scene;
}

// Tries a few stencils for one that lies clear of the scene's other defects, and applies that.
template <class Cut, class Apply>
bool add_defect(int label, Scene& scene, Cut cut, Apply apply) {
  for (int tries = 0; tries < 4; ++tries) {
    const Stencil stencil = cut();
    if (stencil.box.empty()) continue;
    std::vector<cv::Point> cells = marked_cells(stencil.cover > 0.3, stencil.box.tl());
    if (cells.empty() || std::ranges::any_of(cells, [&](cv::Point cell) { return scene.doubtful(cell) != 0; }))
      continue;
    apply(stencil);
    add_zone(make_zone(label, std::move(cells), true), scene);
    return true;
  }
  return false;
}

void transplant(const Clipping& clipping, Scene& scene, cv::RNG& random) {
  cv::Mat1f relief;
  add_defect(
      clipping.label, scene,
      [&] { return place_clipping(clipping, scene.frame.size(), scene.capture.outline, random, relief); },
      [&](const Stencil& stencil) { paste(relief, stencil, scene.frame); });
}

}  // namespace

Scene plain_scene(const cv::Mat& frame, const Shot& shot) { return labelled_scene(frame, shot.capture, shot); }

Scene varied_scene(const cv::Mat& frame, const Shot& shot, cv::RNG& random) {
  const double scale = std::exp(random.uniform(-0.25, 0.25));
  const double power = std::exp(random.uniform(-0.3, 0.3));
  const double white = frame.depth() == CV_8U ? 255 : 65535;
  const double middle = std::max(shot.capture.exposure.brightness * white, 1.0);
  cv::Mat levels;
  frame.convertTo(levels, CV_32F, 1 / middle, 1e-3);
  cv::pow(levels, power, levels);
  cv::resize(levels, levels, {}, scale, scale, cv::INTER_CUBIC);
  cv::Mat varied;
  levels.convertTo(varied, frame.type(), middle);

  features::Capture capture = shot.capture;
  for (cv::Point2f& corner : capture.outline.corners) corner *= scale;
  return labelled_scene(varied, std::move(capture), shot);
}

bool draw_defect(const Sketch& sketch, int label, Scene& scene, cv::RNG& random) {
  return add_defect(
      label, scene, [&] { return cut_stencil(sketch, scene.frame.size(), scene.capture.outline, random); },
      [&](const Stencil& stencil) { paint(sketch, stencil, scene.frame, random); });
}

cv::RNG SceneKey::random(int seed) const {
  const std::array words{shot, variant, seed};
  return {XXH3_64bits(words.data(), sizeof(words))};
}

int drawn_per_scene(const Shot& shot, Level level) {
  return level == Level::image ? 1 : std::clamp(shot.area.area() / 12'000, 5, 300);
}

Scene make_scene(const Course& course, const cv::Mat& frame, SceneKey key) {
  const Shot& shot = course.shots[key.shot];
  cv::RNG random = key.random(course.recipe.training.seed);
  if (key.variant == 0) return plain_scene(frame, shot);
  if (!key.drawn()) return varied_scene(frame, shot, random);

  Scene scene = plain_scene(frame.clone(), shot);
  scene.defects.clear();
  if (!course.by_cell()) {
    draw_defect(wide_sketch(frame.size(), random), course.unknown(), scene, random);
    return scene;
  }
  // Only this fold's, so that a voter that goes without the fold sees none of its defects.
  std::vector<const Clipping*> clippings;
  for (const Clipping& clipping : course.clippings) {
    if (clipping.fold == shot.fold) clippings.push_back(&clipping);
  }
  const double faint = faintest_contrast(frame, shot.capture);
  for (int k = drawn_per_scene(shot, Level::cell); k > 0; --k) {
    if (!clippings.empty() && chance(random, kTransplantShare)) {
      transplant(*clippings[random.uniform(0, static_cast<int>(clippings.size()))], scene, random);
    } else {
      draw_defect(random_sketch(frame.size(), faint, random), course.unknown(), scene, random);
    }
  }
  return scene;
}

}  // namespace kilnsight
