#include "train/fitting/mining.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace kilnsight {
namespace {

// For a whole data set, so that memory and time stay bounded however large it is.
struct SamplingBudget {
  /// In cells.
  int ordinary = 24'000;
  int hard = 40'000;
  int defective = 60'000;
  /// Of one defect. There are many more bags to share the budget where defects are also cut and pasted.
  int most_of_defect = 160;
  int most_of_pasted_defect = 32;
  int most_of_synthetic_defect = 12;
  /// In defects, and in the copies of one frame that may carry them. A fault of a whole frame costs a frame.
  double synthetic = 8000;
  double coarse_synthetic = 3000;
  double synthetic_frames = 100;
  double most_copies = 12;
  /// With fewer defective pixels than this, each located defect is also learned from a varied copy of its frame.
  double varied_pixels = 120e6;
};
constexpr SamplingBudget kBudget;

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

// How much to take from each frame.
struct Quotas {
  int ordinary;
  int hard;
  int defect;
  bool vary;
  /// Scenes with synthetic defects for each frame that shows good surface; under one where there are many.
  double synthetic_copies;

  explicit Quotas(const TrainingContext& context) {
    int good = 0;
    int defective = 0;
    double defective_pixels = 1;
    double synthetic = 0;
    for (const TrainingFrame& frame : context.frames) {
      good += frame.shows_good() ? 1 : 0;
      synthetic += frame.shows_good() ? defects_per_scene(frame, *context.descriptor) : 0;
      if (frame.good()) continue;
      defective += std::max<int>(1, static_cast<int>(frame.example->marks.size()));
      defective_pixels += frame.area.area();
    }
    ordinary = std::max(2, kBudget.ordinary / good);
    hard = std::max(4, kBudget.hard / good);
    vary = defective_pixels < kBudget.varied_pixels;
    defect = std::clamp(kBudget.defective / (1 + 2 * defective), 6,
                        context.cut_outs.empty() ? kBudget.most_of_defect : kBudget.most_of_pasted_defect);
    const int reduction = context.descriptor->reduction;
    const double wanted = context.descriptor->has_one_cell() ? kBudget.synthetic_frames
                          : reduction > 1                    ? kBudget.coarse_synthetic
                                                             : kBudget.synthetic;
    synthetic_copies = std::min(wanted / synthetic, kBudget.most_copies * reduction);
  }
};

// Takes bags from one scene.
class Picker {
 public:
  Picker(const TrainingContext& context, const features::ImagePyramid::Level& level, SceneKey key,
         std::vector<Bag>& bags)
      : key_(key),
        fold_(context.frames[key.frame].fold),
        descriptor_(*context.descriptor),
        scene_(make_scene(context, level, key)),
        map_(descriptor_.map(scene_.frame, scene_.capture)),
        random_(key.random(~context.recipe.training.seed)),
        bags_(bags) {}

  void pick_ordinary(int count) {
    std::vector<cv::Point> cells = good_cells();
    keep_random(cells, count, random_);
    add({.ordinary = true}, std::move(cells));
  }

  void pick_tight_defects(int count) {
    for (const Zone& zone : scene_.defects) {
      if (!zone.tight) continue;
      std::vector<cv::Point> cells = on_part(zone.cells);
      keep_mostly_rim(cells, count, map_->inside.size(), random_);
      const int keep = cv::divUp(zone.keep * static_cast<int>(cells.size()), static_cast<unsigned>(zone.cells.size()));
      add({.label = zone.label, .keep = keep}, std::move(cells));
    }
  }

  void pick_hard(const Detector& miner, int hard, int defect) {
    const cv::Mat1f scores = score_cells(miner, *map_);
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
    cv::findNonZero(map_->inside & ~scene_.doubtful, cells);
    return cells;
  }

  std::vector<cv::Point> on_part(std::vector<cv::Point> cells) const {
    std::erase_if(cells, [&](cv::Point cell) { return map_->inside(cell) == 0; });
    return cells;
  }

  void add(Bag bag, std::vector<cv::Point> cells) {
    if (cells.empty()) return;
    bag.scene = key_;
    bag.fold = fold_;
    bag.features = describe_cells(descriptor_, *map_, cells);
    bag.cells.assign(cells.begin(), cells.end());
    bags_.push_back(std::move(bag));
  }

  SceneKey key_;
  int fold_;
  const features::Descriptor& descriptor_;
  Scene scene_;
  std::unique_ptr<features::FeatureMap> map_;
  cv::RNG random_;
  std::vector<Bag>& bags_;
};

// The bags of every frame, in the frames' order whatever the threads did.
template <class Pick>
std::vector<Bag> pick_from_frames(const TrainingContext& context, Pick pick) {
  std::vector<std::vector<Bag>> picked(context.frames.size());
  for_each_level(
      context.frames, context.descriptor->reduction, context.recipe.capture, context.progress, [](int) { return true; },
      [&](int index, const features::ImagePyramid::Level& level) { pick(index, level, picked[index]); });
  std::vector<Bag> bags;
  for (std::vector<Bag>& some : picked) std::ranges::move(some, std::back_inserter(bags));
  return bags;
}

}  // namespace

float strongest_score(Predictor& predictor, const Preprocessing& preprocessing, const Bag& bag) {
  predictor.predict(preprocessing.apply(bag.features));
  float strongest = predictor.score(0);
  for (int cell = 1; cell < bag.features.rows(); ++cell) strongest = std::max(strongest, predictor.score(cell));
  return strongest;
}

std::vector<Bag> sample_cells(const TrainingContext& context) {
  const Quotas quotas(context);
  return pick_from_frames(context, [&](int index, const features::ImagePyramid::Level& level, std::vector<Bag>& bags) {
    const TrainingFrame& frame = context.frames[index];
    {
      Picker plain(context, level, {index, 0}, bags);
      plain.pick_ordinary(quotas.ordinary);
      plain.pick_tight_defects(quotas.defect);
    }
    if (!frame.shows_good()) return;
    if (!frame.good() && quotas.vary) Picker(context, level, {index, 1}, bags).pick_tight_defects(quotas.defect);
    const int copies = cvFloor(quotas.synthetic_copies * (index + 1)) - cvFloor(quotas.synthetic_copies * index);
    for (int copy = 1; copy <= copies; ++copy)
      Picker(context, level, {index, -copy}, bags).pick_tight_defects(kBudget.most_of_synthetic_defect);
  });
}

std::vector<Bag> sample_good_cells(const TrainingContext& context, int count) {
  const int each = cv::divUp(count, std::ranges::count_if(context.frames, &TrainingFrame::shows_good));
  return pick_from_frames(context, [&](int index, const features::ImagePyramid::Level& level, std::vector<Bag>& bags) {
    if (context.frames[index].shows_good()) Picker(context, level, {index, 0}, bags).pick_ordinary(each);
  });
}

std::vector<Bag> mine_cells(const TrainingContext& context, const Detector& miner, int round) {
  const Quotas quotas(context);
  return pick_from_frames(context, [&](int index, const features::ImagePyramid::Level& level, std::vector<Bag>& bags) {
    Picker(context, level, {index, round}, bags).pick_hard(miner, quotas.hard, quotas.defect);
  });
}

}  // namespace kilnsight
