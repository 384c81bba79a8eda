#include "decide/router.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "kilnsight/pipeline/dataset.hpp"

#include "base/text.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "model/model_data.hpp"

namespace kilnsight {

// One judged image, after the plant's rules.
struct Router::GradedFrame {
  const Evidence* evidence;
  /// One for each finding.
  std::vector<Region> regions;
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
  double score = 0;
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
  for (FiredRule& rule : record.rules)
    rule.region = static_cast<int>(std::ranges::find(order, rule.region) - order.begin());
}

}  // namespace

Router::Router(const Model& model, Recipe recipe)
    : model_(model),
      recipe_(std::move(recipe)),
      grader_(recipe_.grading, model.classes(), recipe_.capture.pixel_size_mm),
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
  HeldOutScores scores{.faintest = model_.content().faintest_probes};
  std::set<int> defective_parts;
  std::set<int> synthetic_parts;
  for (const auto& [evidence, part, label, fair] : model_.content().held_out) {
    if (!evidence.judged()) continue;
    double score = evidence.score();
    bool mismatched = evidence.mismatch.has_value();
    if (with_rules) {
      const GradedFrame frame = grade(evidence);
      if (label != kGood && !frame.regions.empty() && frame.regions.front().tolerated &&
          (label == synthetic || !lies_behind_tolerated(frame.regions, label)))
        continue;
      score = frame.score;
      mismatched = frame.mismatch != nullptr;
    }
    // Such a part is stopped whatever its score, which must not pull the threshold down to that of good surface.
    if ((mismatched || evidence.fault) && label != kGood) score = std::max(score, plain_.unknown);
    std::vector<double>& real = fair ? scores.defective : scores.caught;
    (label == kGood ? scores.good : label == synthetic ? scores.synthetic : real).push_back(score);
    if (label != kGood && fair) (label == synthetic ? synthetic_parts : defective_parts).insert(part);
  }
  if (with_rules && scores.defective.empty() && scores.synthetic.empty()) return held_out_scores(false);
  scores.defective_parts = static_cast<int>(defective_parts.size());
  scores.synthetic_parts = static_cast<int>(synthetic_parts.size());
  return scores;
}

Router::GradedFrame Router::grade(const Evidence& evidence) const {
  GradedFrame frame{.evidence = &evidence, .score = evidence.rest_score, .shares = &evidence.rest_shares};
  const double pixel = recipe_.capture.pixel_size_mm.value_or(1);
  for (const Finding& finding : evidence.findings) {
    Region& region =
        frame.regions.emplace_back(Region{.file = evidence.file,
                                          .page = evidence.page,
                                          .class_name = model_.classes().at(strongest_class(finding.shares)),
                                          .membership = 1 - before_rules_.good_membership(finding.score),
                                          .finding = finding});
    region.finding.area *= pixel * pixel;
    region.finding.length *= pixel;
    region.finding.breadth *= pixel;
  }
  // A finding too faint to stop a part is no defect, and must not set off a rule.
  const auto faint = std::ranges::find_if(
      frame.regions, [&](const Region& region) { return 1 - region.membership > recipe_.routing.automatic_above; });
  frame.rules = grader_.grade({frame.regions.begin(), faint});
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
  return frame;
}

bool Router::confident_defect(double score) const {
  return 1 - calibration_.good_membership(score) > recipe_.routing.automatic_above;
}

Router::View Router::settle(const Attempts& attempts) const {
  View view;
  for (const Evidence& attempt : attempts) {
    if (attempt.judged() && is_finite(attempt)) view.frames.push_back(grade(attempt));
  }
  if (view.frames.empty()) return {.failure = attempts.empty() ? nullptr : &attempts.back()};
  for (const GradedFrame& frame : view.frames) view.score += frame.score / static_cast<double>(view.frames.size());
  const double worst = std::ranges::max_element(view.frames, {}, &GradedFrame::score)->score;
  if (confident_defect(worst)) view.score = worst;
  return view;
}

void Router::list_regions(const GradedFrame& frame, Record& record) const {
  const auto first = static_cast<int>(record.regions.size());
  for (FiredRule rule : frame.rules) {
    rule.region += first;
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
    if (!view.frames.empty()) scores.push_back(view.score);
    for (const GradedFrame& frame : view.frames) {
      if (worst == nullptr || frame.score > worst->score) worst = &frame;
      record.typicality = std::min(record.typicality.value_or(1), frame.evidence->typicality);
      list_regions(frame, record);
    }
  }
  if (worst == nullptr) return;
  sort_regions(record);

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

void Router::route(std::span<const View> views, Record& record) const {
  const auto conclude = [&](Route route, Reason reason, std::string detail = "") {
    record.route = route;
    record.reason = reason;
    record.detail = std::move(detail);
  };
  const auto ruled = [&](Conclusion conclusion) {
    return std::ranges::count(record.rules, conclusion, &FiredRule::conclusion) > 0;
  };
  const auto first_frame = [&](bool (*test)(const GradedFrame&)) -> const GradedFrame* {
    for (const View& view : views) {
      if (const auto found = std::ranges::find_if(view.frames, test); found != view.frames.end()) return &*found;
    }
    return nullptr;
  };
  const RoutingOptions& routing = recipe_.routing;

  if (const GradedFrame* strange =
          first_frame([](const GradedFrame& frame) { return frame.evidence->fault.has_value(); })) {
    return conclude(Route::review, Reason::unfamiliar, strange->evidence->detail);
  }
  if (ruled(Conclusion::reject)) return conclude(Route::reject, Reason::rule);
  if (ruled(Conclusion::review)) return conclude(Route::review, Reason::rule);
  if (record.score && confident_defect(*record.score)) return conclude(routing.confident_defect, Reason::defect);
  // After those, so that a plainly broken corner is still a defect, and may be scrapped as one.
  if (const GradedFrame* odd = first_frame([](const GradedFrame& frame) { return frame.mismatch != nullptr; })) {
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
    settled.push_back(settle(attempts));
    for (const Evidence& evidence : attempts) {
      if (evidence.page == 0 && !evidence.file.empty()) record.files.push_back(evidence.file);
    }
  }
  describe(settled, record);
  route(settled, record);
  if (record.route == Route::resample && attempt >= recipe_.routing.max_attempts) record.route = Route::review;
  return record;
}

}  // namespace kilnsight
