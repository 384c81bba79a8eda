#include "decide/router.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "kilnsight/pipeline/dataset.hpp"

#include "base/text.hpp"
#include "decide/sorting.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "model/model_data.hpp"

namespace kilnsight {

// One judged image, after the plant's rules.
struct Router::GradedFrame {
  const Evidence* evidence;
  /// One for each finding.
  std::vector<Region> regions;
  /// How many of the first are strong enough to stop a part. A fainter one is no defect, and sets off no rule.
  std::size_t defects = 0;
  std::vector<FiredRule> rules;
  /// Of the strongest evidence that is not tolerated.
  double score;
  const std::vector<double>* shares;
  /// Unless the tolerated regions account for it.
  const Mismatch* mismatch = nullptr;
};

// One view, after all its attempts.
struct Router::View {
  /// Those that could be judged.
  std::vector<GradedFrame> frames;
  /// The last attempt, if none could be judged.
  const Evidence* failure = nullptr;
};

namespace {

// A region this near to the strongest, in log-odds, may as well be what stopped the part, so it is listed too.
constexpr double kRunnerUp = 2;

std::ptrdiff_t strongest_class(const std::vector<double>& shares) {
  return std::ranges::max_element(shares) - shares.begin();
}

bool is_finite(const Evidence& evidence) {
  return std::isfinite(evidence.rest_score) &&
         std::ranges::all_of(evidence.findings, [](const Finding& finding) { return std::isfinite(finding.score); });
}

// Whether a part's defect is a weaker region than the one that a rule tolerates. If not, it is that very region, and no
// threshold could stop it but one that stops every good part too.
bool lies_behind_tolerated(const std::vector<Region>& regions, int label) {
  const auto is_named = [&](const Region& region) { return strongest_class(region.finding.shares) == label; };
  const auto named = std::ranges::find_if(regions, is_named);
  return named != regions.end() && !named->tolerated;
}

// Whether two frames are one exposure, or two frames of one surface under one light.
bool same_view(const Evidence& one, const Evidence& other) {
  if (features::stale_lines(one.digest, other.digest)) return true;
  const auto [dimmer, brighter] = std::minmax(one.capture.exposure.brightness, other.capture.exposure.brightness);
  return brighter < 1.15 * dimmer &&
         features::grain_likeness(one.fingerprint, other.fingerprint) >= features::kSameSurface;
}

void sort_regions(Record& record) {
  std::vector<int> order(record.regions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int region) { return record.regions[region].finding.score; });
  std::vector<Region> sorted;
  sorted.reserve(order.size());
  for (const int region : order) sorted.push_back(std::move(record.regions[region]));
  record.regions = std::move(sorted);
  for (FiredRule& rule : record.rules) {
    if (rule.region) rule.region = static_cast<int>(std::ranges::find(order, *rule.region) - order.begin());
  }
}

}  // namespace

Router::Router(const Model& model, Recipe recipe)
    : model_(model),
      recipe_(std::move(recipe)),
      grader_(recipe_, {model.classes(), model.shades()}),
      plain_(plain_scores()),
      before_rules_(held_out_scores(false), recipe_.routing),
      calibration_(recipe_.grading.rules.empty()
                       ? before_rules_
                       : Calibration(held_out_scores(true), recipe_.routing, &before_rules_)) {}

Router::PlainScores Router::plain_scores() const {
  std::vector<double> scores;
  double images = 0;
  for (const auto& [evidence, part, label, fair] : model_.content().held_out) {
    if (label != kGood || !evidence.judged()) continue;
    ++images;
    scores.push_back(evidence.rest_score);
    for (const Finding& finding : evidence.findings) scores.push_back(finding.score);
  }
  const auto reached = [&](double times_an_image) {
    return fuzzy::quantile(scores, std::max(0.0, 1 - times_an_image * images / static_cast<double>(scores.size())));
  };
  return {reached(2.5), reached(0.1)};
}

HeldOutScores Router::held_out_scores(bool with_rules) const {
  const int synthetic = model_.content().unknown();
  HeldOutScores scores{.faintest = model_.content().faintest_probes, .backbone = model_.content().backbone.has_value()};
  std::set<int> defective_parts;
  std::set<int> synthetic_parts;
  for (const auto& [evidence, part, label, fair] : model_.content().held_out) {
    if (!evidence.judged()) continue;
    double score = evidence.score();
    bool mismatched = evidence.mismatch.has_value();
    if (with_rules) {
      View view = gather({&evidence, 1});
      Record record;
      grade({&view, 1}, record);
      const GradedFrame& frame = view.frames.front();
      if (label != kGood && !frame.regions.empty() && frame.regions.front().tolerated &&
          (label == synthetic || !lies_behind_tolerated(frame.regions, label)))
        continue;
      score = frame.score;
      mismatched = frame.mismatch != nullptr;
    }
    // Such a part is stopped whatever its score, which must not pull the threshold down to that of good surface.
    if ((mismatched || evidence.fault || evidence.deviation) && label != kGood) score = std::max(score, plain_.unknown);
    std::vector<double>& real = fair ? scores.defective : scores.caught;
    (label == kGood ? scores.good : label == synthetic ? scores.synthetic : real).push_back(score);
    if (label != kGood && fair) (label == synthetic ? synthetic_parts : defective_parts).insert(part);
  }
  if (with_rules && scores.defective.empty() && scores.synthetic.empty()) return held_out_scores(false);
  scores.defective_parts = static_cast<int>(defective_parts.size());
  scores.synthetic_parts = static_cast<int>(synthetic_parts.size());
  return scores;
}

Router::GradedFrame Router::measure_regions(const Evidence& evidence) const {
  GradedFrame frame{.evidence = &evidence, .score = evidence.rest_score, .shares = &evidence.rest_shares};
  const features::CameraGeometry* camera = geometry_of(recipe_.capture);
  for (const Finding& finding : evidence.findings) {
    Region& region =
        frame.regions.emplace_back(Region{.file = evidence.file,
                                          .page = evidence.page,
                                          .class_name = model_.classes().at(strongest_class(finding.shares)),
                                          .membership = 1 - before_rules_.good_membership(finding.score),
                                          .finding = finding,
                                          .position = position_on(evidence.capture.outline.pose, finding)});
    const double pixel =
        camera != nullptr ? camera->pixel_size_at(finding.peak) : recipe_.capture.pixel_size_mm.value_or(1);
    region.finding.area *= pixel * pixel;
    for (double* length : {&region.finding.length, &region.finding.breadth, &region.position.edge_distance,
                           &region.position.corner_distance})
      *length *= pixel;
    if (!(1 - region.membership > recipe_.routing.automatic_above)) frame.defects = frame.regions.size();
  }
  return frame;
}

void Router::apply_rules(const Record& part, std::span<const Region> defects, GradedFrame& frame) const {
  const Evidence& evidence = *frame.evidence;
  frame.rules = grader_.grade(std::span(frame.regions).first(frame.defects), part, defects);

  double tolerated_area = 0;
  for (std::size_t k = 0; k < frame.regions.size(); ++k) {
    if (frame.regions[k].tolerated) tolerated_area += evidence.findings[k].area;
    if (frame.regions[k].tolerated || evidence.findings[k].score <= frame.score) continue;
    frame.score = evidence.findings[k].score;
    frame.shares = &evidence.findings[k].shares;
  }
  // A mark's faint fringe is not in its area.
  if (evidence.mismatch && evidence.mismatch->area.value_or(HUGE_VAL) > 2 * tolerated_area)
    frame.mismatch = &*evidence.mismatch;
}

bool Router::confident_defect(double score) const {
  return 1 - calibration_.good_membership(score) > recipe_.routing.automatic_above;
}

Router::View Router::gather(std::span<const Evidence> attempts) const {
  View view;
  for (const Evidence& attempt : attempts) {
    if (attempt.judged() && is_finite(attempt)) view.frames.push_back(measure_regions(attempt));
  }
  if (view.frames.empty() && !attempts.empty()) view.failure = &attempts.back();
  return view;
}

std::optional<Deviation> Router::grade(std::span<View> views, Record& record) const {
  std::vector<const Evidence*> judged;
  std::vector<Region> defects;
  for (const View& view : views) {
    if (view.frames.empty()) continue;
    for (const GradedFrame& frame : view.frames) judged.push_back(frame.evidence);
    // Shots of one surface show the same defects, which count once.
    const GradedFrame& fullest = *std::ranges::max_element(view.frames, {}, &GradedFrame::defects);
    if (recipe_.parts.combine == Combine::mean && fullest.defects <= defects.size()) continue;
    if (recipe_.parts.combine == Combine::mean) defects.clear();
    defects.insert(defects.end(), fullest.regions.begin(), fullest.regions.begin() + fullest.defects);
  }
  std::optional<Deviation> doubt = sort_part(judged, recipe_, record);
  for (View& view : views) {
    for (GradedFrame& frame : view.frames) apply_rules(record, defects, frame);
  }
  return doubt;
}

double Router::score_of(const View& view) const {
  double mean = 0;
  for (const GradedFrame& frame : view.frames) mean += frame.score / static_cast<double>(view.frames.size());
  const double worst = std::ranges::max_element(view.frames, {}, &GradedFrame::score)->score;
  return confident_defect(worst) ? worst : mean;
}

void Router::list_regions(const GradedFrame& frame, Record& record) const {
  const auto first = static_cast<int>(record.regions.size());
  for (FiredRule rule : frame.rules) {
    rule.region = rule.region.value() + first;
    record.rules.push_back(std::move(rule));
  }
  // Every region up to the last that a rule names is shown, so that rules keep their places.
  for (Region region : frame.regions) {
    const double good = calibration_.good_membership(region.finding.score);
    const auto place = static_cast<int>(record.regions.size()) - first;
    const bool ruled = !frame.rules.empty() && place <= frame.rules.back().region;
    const double plain = region.class_name == model_.classes().back() ? plain_.unknown : plain_.trained;
    const bool clutter = region.finding.score < std::min(plain, frame.score - kRunnerUp);
    if (!ruled && (good > recipe_.routing.automatic_above || clutter)) continue;
    region.membership = 1 - good;
    record.regions.push_back(std::move(region));
  }
}

void Router::describe(std::span<const View> views, Record& record) const {
  std::vector<double> scores;
  const GradedFrame* worst = nullptr;
  for (const View& view : views) {
    if (!view.frames.empty()) scores.push_back(score_of(view));
    for (const GradedFrame& frame : view.frames) {
      if (worst == nullptr || frame.score > worst->score) worst = &frame;
      record.typicality = std::min(record.typicality.value_or(1), frame.evidence->typicality);
      list_regions(frame, record);
    }
  }
  if (worst == nullptr) return;
  sort_regions(record);

  record.prior = worst->evidence->prior;
  record.score = recipe_.parts.combine == Combine::mean
                     ? std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size())
                     : std::ranges::max(scores);
  const double good = calibration_.good_membership(*record.score);
  const std::vector<std::string>& classes = model_.classes();
  record.class_name = classes.at(good < 0.5 ? strongest_class(*worst->shares) : 0);
  for (std::size_t label = 0; label < classes.size(); ++label) {
    record.memberships.push_back({classes[label], label == 0 ? good : (1 - good) * worst->shares->at(label)});
  }
}

const Router::GradedFrame* Router::first_frame(std::span<const View> views, bool (*test)(const GradedFrame&)) {
  for (const View& view : views) {
    if (const auto found = std::ranges::find_if(view.frames, test); found != view.frames.end()) return &*found;
  }
  return nullptr;
}

void Router::route(std::span<const View> views, const std::optional<Deviation>& doubt, Record& record) const {
  const auto conclude = [&](Route route, Reason reason, std::string detail = "") {
    record.route = route;
    record.reason = reason;
    record.detail = std::move(detail);
  };
  const auto ruled = [&](Conclusion conclusion) {
    return std::ranges::count(record.rules, conclusion, &FiredRule::conclusion) > 0;
  };
  const RoutingOptions& routing = recipe_.routing;

  const GradedFrame* strange =
      first_frame(views, [](const GradedFrame& frame) { return frame.evidence->fault.has_value(); });
  if (strange == nullptr && ruled(Conclusion::reject)) return conclude(Route::reject, Reason::rule);
  if (const GradedFrame* off =
          first_frame(views, [](const GradedFrame& frame) { return frame.evidence->deviation.has_value(); })) {
    const auto& [reason, words] = off->evidence->deviation.value();
    return conclude(Route::review, reason, off->evidence->fault ? words + "; " + off->evidence->detail : words);
  }
  if (strange != nullptr) return conclude(Route::review, Reason::unfamiliar, strange->evidence->detail);
  if (ruled(Conclusion::review)) return conclude(Route::review, Reason::rule);
  if (record.score && confident_defect(*record.score)) return conclude(routing.confident_defect, Reason::defect);
  // After those, so that a plainly broken corner is still a defect, and may be scrapped as one.
  if (doubt) return conclude(Route::review, doubt->reason, doubt->words);
  if (const GradedFrame* odd = first_frame(views, [](const GradedFrame& frame) { return frame.mismatch != nullptr; })) {
    return conclude(Route::review, Reason::unfamiliar, odd->mismatch->words);
  }

  for (const View& view : views) {
    if (view.failure != nullptr) {
      const Reason reason = view.failure->judged() ? Reason::unreadable : *view.failure->fault;
      return conclude(Route::resample, reason, view.failure->detail);
    }
  }
  const auto judged = std::ranges::count_if(views, [](const View& view) { return !view.frames.empty(); });
  if (const auto needed = std::max<std::ptrdiff_t>(recipe_.parts.views, std::ssize(views));
      judged < needed || !record.score) {
    return conclude(Route::resample, Reason::missing_view, fmt::format("{} of {} views", judged, needed));
  }

  std::vector<const Evidence*> distinct;
  std::string repeat;
  for (const View& view : views) {
    const Evidence& latest = *view.frames.back().evidence;
    const auto twin = std::ranges::find_if(distinct, [&](const Evidence* other) { return same_view(latest, *other); });
    if (twin == distinct.end()) {
      distinct.push_back(&latest);
    } else {
      repeat = fmt::format("{} shows the same as {}", in_quotes(latest.file), in_quotes((*twin)->file));
    }
  }
  if (std::ssize(distinct) < recipe_.parts.views) {
    return conclude(Route::resample, Reason::missing_view,
                    fmt::format("{} of {} views: {}", distinct.size(), recipe_.parts.views, repeat));
  }

  const double good = record.memberships.front().degree;
  if (good > routing.automatic_above) return conclude(Route::accept, Reason::good);
  if (std::max(good, 1 - good) >= routing.ambiguous_below) return conclude(Route::review, Reason::borderline);
  conclude(Route::resample, Reason::ambiguous);
}

Record Router::decide(const std::string& part, std::span<const Attempts> views, int attempt) const {
  Record record{.part = part,
                .unit = recipe_.capture.pixel_size_mm ? "mm" : "px",
                .model = model_.id(),
                .provisional = calibration_.provisional()};
  std::vector<View> settled;
  for (const Attempts& attempts : views) {
    settled.push_back(gather(attempts));
    for (const Evidence& evidence : attempts) {
      if (evidence.page == 0 && !evidence.file.empty()) record.files.push_back(evidence.file);
    }
  }
  const std::optional<Deviation> doubt = grade(settled, record);
  describe(settled, record);
  std::ranges::move(grader_.grade(record), std::back_inserter(record.rules));
  route(settled, doubt, record);
  give_grade(recipe_.grading, record);
  if (record.route == Route::resample && attempt >= recipe_.routing.max_attempts) record.route = Route::review;
  return record;
}

}  // namespace kilnsight
