#include "train/fitting/mining.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "detect/cell_groups.hpp"

namespace kilnsight {
namespace {

// Budgets for a whole data set, so that memory and time stay bounded however large it is.
constexpr int kOrdinaryCells = 24'000;
constexpr int kHardCells = 40'000;
constexpr double kDrawnDefects = 8000;
constexpr double kDrawnWideFaults = 100;
constexpr double kMostDrawnCopies = 12;
constexpr int kDefectCells = 60'000;
constexpr double kVariedPixels = 120e6;

void keep_random(std::vector<cv::Point>& cells, int count, cv::RNG& random) {
  const auto size = static_cast<int>(cells.size());
  count = std::min(count, size);
  for (int k = 0; k < count; ++k) std::swap(cells[k], cells[random.uniform(k, size)]);
  cells.resize(count);
}

// A wide fault shows best where it meets sound surface.
void keep_mostly_rim(std::vector<cv::Point>& cells, int count, cv::Size grid, cv::RNG& random) {
  if (std::ssize(cells) <= count) return;
  const cv::Rect box = (cv::boundingRect(cells) - cv::Point(1, 1) + cv::Size(2, 2)) & cv::Rect({}, grid);
  cv::Mat1b core(box.size(), 0);
  for (const cv::Point cell : cells) core(cell - box.tl()) = 255;
  cv::erode(core, core, cv::Mat());
  std::vector<cv::Point> rim;
  std::vector<cv::Point> within;
  for (const cv::Point cell : cells) (core(cell - box.tl()) != 0 ? within : rim).push_back(cell);
  keep_random(within, std::max(count * 3 / 10, count - static_cast<int>(rim.size())), random);
  keep_random(rim, count - static_cast<int>(within.size()), random);
  cells = std::move(rim);
  cells.insert(cells.end(), within.begin(), within.end());
}

void keep_strongest(std::vector<cv::Point>& cells, int count, const cv::Mat1f& scores) {
  const auto last = cells.begin() + std::min<std::ptrdiff_t>(count, std::ssize(cells));
  std::partial_sort(cells.begin(), last, cells.end(), [&](cv::Point a, cv::Point b) { return scores(a) > scores(b); });
  cells.erase(last, cells.end());
}

// How much to take from each shot.
struct Quotas {
  int ordinary;
  int hard;
  int defect;
  /// Whether each located defect is also learned from a varied copy of its shot.
  bool vary;
  /// Scenes with drawn defects for each shot that shows good surface; under one where there are many.
  double drawn_copies;

  explicit Quotas(const Course& course) {
    int good = 0;
    int defective = 0;
    double defective_pixels = 1;
    double drawn = 0;
    for (const Shot& shot : course.shots) {
      good += shot.shows_good() ? 1 : 0;
      drawn += shot.shows_good() ? drawn_per_scene(shot, course.recipe.classifier.level) : 0;
      if (shot.label() == kGood) continue;
      defective += std::max<int>(1, static_cast<int>(shot.example->marks.size()));
      defective_pixels += shot.area.area();
    }

    ordinary = std::max(2, kOrdinaryCells / good);
    hard = std::max(4, kHardCells / good);
    vary = course.by_cell() && defective_pixels < kVariedPixels;
    // Where defects are also transplanted, there are many more bags to share the budget.
    defect = std::clamp(kDefectCells / (1 + 2 * defective), 6, course.clippings.empty() ? 160 : 32);
    drawn_copies = std::min((course.by_cell() ? kDrawnDefects : kDrawnWideFaults) / drawn, kMostDrawnCopies);
  }
};

// Takes bags from one scene.
class Picker {
 public:
  Picker(const Course& course, const cv::Mat& frame, SceneKey key, std::vector<Bag>& bags)
      : key_(key),
        fold_(course.shots[key.shot].fold),
        scene_(make_scene(course, frame, key)),
        surface_(scene_.frame, scene_.capture, course.features),
        random_(key.random(~course.recipe.training.seed)),
        bags_(bags) {
    if (course.by_cell()) return;
    // The whole image is one cell, and has one class.
    scene_.defects.resize(std::min<std::size_t>(scene_.defects.size(), 1));
    for (Zone& zone : scene_.defects)
      zone = {.label = key.drawn() ? zone.label : course.shots[key.shot].label(), .cells = {{}}, .tight = true};

    scene_.doubtful = cv::Mat1b(1, 1, scene_.defects.empty() ? 0 : 255);
  }

  const Surface& surface() const { return surface_; }

  void pick_ordinary(int count) {
    std::vector<cv::Point> cells = good_cells();
    keep_random(cells, count, random_);
    add({.ordinary = true}, std::move(cells));
  }

  void pick_tight_defects(int count) {
    for (const Zone& zone : scene_.defects) {
      if (!zone.tight) continue;
      std::vector<cv::Point> cells = on_part(zone.cells);
      keep_mostly_rim(cells, count, surface_.inside().size(), random_);
      const int keep = cv::divUp(zone.keep * static_cast<int>(cells.size()), static_cast<unsigned>(zone.cells.size()));
      add({.label = zone.label, .keep = keep}, std::move(cells));
    }
  }

  void pick_guided(const Panel& scout, int hard, int defect, std::vector<Bag>& specks) {
    const cv::Mat1f scores = score_cells(surface_, scout);
    if (scene_.defects.empty()) set_specks_aside(scores, specks);
    std::vector<cv::Point> good = good_cells();
    const int keep = std::clamp(static_cast<int>(good.size()) / 400, 3, std::max(3, hard / 4));
    keep_strongest(good, std::min(hard, 16 * keep), scores);
    // Beside marked defects, the very hardest cells are often unmarked ones, so they are thinned with many others.
    add({.keep = scene_.defects.empty() ? keep : 8 * keep}, std::move(good));
    for (const Zone& zone : scene_.defects) {
      if (zone.tight) continue;
      std::vector<cv::Point> cells = on_part(zone.cells);
      keep_strongest(cells, defect, scores);
      add({.label = zone.label, .keep = std::min(zone.keep, (defect + 1) / 2)}, std::move(cells));
    }
  }

 private:
  std::vector<cv::Point> good_cells() const {
    std::vector<cv::Point> cells;
    cv::findNonZero(surface_.inside() & ~scene_.doubtful, cells);
    return cells;
  }

  // Takes the small, plain spots of a good image out of its good surface, and into a bag of their own.
  void set_specks_aside(const cv::Mat1f& scores, std::vector<Bag>& specks) {
    constexpr double kPlain = 6;
    constexpr int kMostCells = 9;
    constexpr std::size_t kMostKept = 32;
    std::vector<cv::Point> cells;
    for (const CellGroup& group : group_cells(scores).groups) {
      const auto core = std::ranges::count_if(group.cells, [&](cv::Point cell) { return scores(cell) > 0; });
      if (group.score < kPlain || core > kMostCells) continue;
      for (const cv::Point cell : group.cells) scene_.doubtful(cell) = 255;
      cells.insert(cells.end(), group.cells.begin(), group.cells.end());
    }
    if (cells.empty()) return;
    keep_strongest(cells, kMostKept, scores);
    add({.keep = 3}, std::move(cells));
    specks.push_back(std::move(bags_.back()));
    bags_.pop_back();
  }

  std::vector<cv::Point> on_part(std::vector<cv::Point> cells) const {
    std::erase_if(cells, [&](cv::Point cell) { return surface_.inside()(cell) == 0; });
    return cells;
  }

  void add(Bag bag, std::vector<cv::Point> cells) {
    if (cells.empty()) return;
    bag.scene = key_;
    bag.fold = fold_;
    bag.features = surface_.describe(cells);
    bag.cells.assign(cells.begin(), cells.end());
    bags_.push_back(std::move(bag));
  }

  SceneKey key_;
  int fold_;
  Scene scene_;
  Surface surface_;
  cv::RNG random_;
  std::vector<Bag>& bags_;
};

// The bags of every shot, in the shots' order whatever the threads did.
template <class Pick>
std::vector<Bag> harvest_shots(const Course& course, Pick pick) {
  std::vector<std::vector<Bag>> picked(course.shots.size());
  for_each_frame(
      course.shots, course.recipe.capture, [](int) { return true; },
      [&](int shot, const cv::Mat& frame) { pick(shot, frame, picked[shot]); });
  std::vector<Bag> bags;
  for (std::vector<Bag>& some : picked) std::ranges::move(some, std::back_inserter(bags));
  return bags;
}

}  // namespace

std::vector<Bag> first_harvest(const Course& course, fuzzy::Matrix& signatures) {
  constexpr int kDrawnCells = 12;
  const Quotas quotas(course);
  signatures.resize(std::ssize(course.shots), course.features.cells.signature_size());
  return harvest_shots(course, [&](int index, const cv::Mat& frame, std::vector<Bag>& bags) {
    const Shot& shot = course.shots[index];
    {
      Picker plain(course, frame, {index, 0}, bags);
      signatures.row(index) =
          fuzzy::FloatVector::Map(plain.surface().signature().data(), signatures.cols()).cast<double>();
      plain.pick_ordinary(quotas.ordinary);
      plain.pick_tight_defects(quotas.defect);
    }
    if (!shot.shows_good()) return;
    if (shot.label() != kGood && quotas.vary) Picker(course, frame, {index, 1}, bags).pick_tight_defects(quotas.defect);
    const int copies = cvFloor(quotas.drawn_copies * (index + 1)) - cvFloor(quotas.drawn_copies * index);
    for (int copy = 1; copy <= copies; ++copy)
      Picker(course, frame, {index, -copy}, bags).pick_tight_defects(kDrawnCells);
  });
}

std::vector<Bag> guided_harvest(const Course& course, const Panel& scout, int round) {
  const Quotas quotas(course);
  std::vector<std::vector<Bag>> specks(course.shots.size());
  std::vector<Bag> bags = harvest_shots(course, [&](int index, const cv::Mat& frame, std::vector<Bag>& picked) {
    Picker(course, frame, {index, round}, picked).pick_guided(scout, quotas.hard, quotas.defect, specks[index]);
  });
  // Plain spots on a few good parts are defects that the labels missed, and learning them would hide every pinhole.
  // On many, they are part of the product.
  const auto speckled = std::ranges::count_if(specks, [](const std::vector<Bag>& some) { return !some.empty(); });
  if (4 * speckled <= std::ranges::count(course.shots, kGood, &Shot::label)) return bags;
  for (std::vector<Bag>& some : specks) std::ranges::move(some, std::back_inserter(bags));
  return bags;
}

}  // namespace kilnsight
