#include "kilnsight/pipeline/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "base/in_order.hpp"
#include "evaluation/mistakes.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/image_file.hpp"
#include "report/evaluation_page.hpp"
#include "report/gallery.hpp"

namespace kilnsight {
namespace {

/// The images that give one record.
struct Case {
  Part part;
  std::string physical_part;
  std::map<int, int> images_by_defect;
  std::vector<const Example*> examples;
};

std::vector<Case> group_into_cases(const Dataset& dataset, bool each_image) {
  std::vector<Case> cases;
  std::map<std::string, std::size_t> case_of_part;
  for (const Example& example : dataset.examples) {
    const std::size_t index =
        each_image ? cases.size() : case_of_part.try_emplace(example.part, cases.size()).first->second;
    if (index == cases.size()) {
      cases.push_back({.part = {.id = each_image ? example.image.name : example.part}, .physical_part = example.part});
    }
    cases[index].part.images.push_back(example.image);
    cases[index].examples.push_back(&example);
    if (example.label != kGood) ++cases[index].images_by_defect[example.label];
  }
  return cases;
}

int true_label(const Case& one) {
  const auto most = std::ranges::max_element(one.images_by_defect, {}, [](const auto& entry) { return entry.second; });
  return most == one.images_by_defect.end() ? kGood : most->first;
}

std::size_t count_trained_on(const Inspector& inspector, const Part& part) {
  return std::ranges::count_if(part.images, [&](const ImageFile& image) {
    try {
      const auto frames = read_frames(image.path, inspector.recipe().capture);
      return std::ranges::any_of(frames, [&](const cv::Mat& frame) { return inspector.model().trained_on(frame); });
    } catch (const InputError&) {
      return false;  // Its record says that it is unreadable.
    }
  });
}

bool is_found(const Mark& mark, const std::string& file, const InspectedPart& inspected) {
  const auto view = std::ranges::find(inspected.views, file, &Evidence::file);
  if (view == inspected.views.end()) return false;
  std::vector<cv::Point2f> corners = mark.polygon;
  for (cv::Point2f& corner : corners) corner = {corner.x * view->size.width, corner.y * view->size.height};
  const cv::Rect box = cv::boundingRect(corners);
  return std::ranges::any_of(inspected.record.regions, [&](const Region& region) {
    return region.file == file && !(region.finding.box & box).empty();
  });
}

/// Gathers the outcomes of one or several models, and their worst mistakes.
class Scorecard {
 public:
  explicit Scorecard(const TrialOptions& options)
      : options_(options), mistakes_(options.report ? options.report->most_parts : 0) {
    if (options.report) report_file_ = prepare_report(options.report->folder);
  }

  void inspect(const Inspector& inspector, const Dataset& dataset, int fold, const Progress& progress) {
    const std::vector<Case> cases = group_into_cases(dataset, options_.each_image);
    work_in_order(
        cases.size(),
        [&](std::size_t index) {
          const Part& part = cases[index].part;
          return std::pair(inspect_part(inspector, part), count_trained_on(inspector, part));
        },
        [&](std::size_t index, const std::pair<InspectedPart, std::size_t>& result) {
          const auto& [inspected, trained_on] = result;
          const int part = part_numbers_.try_emplace(cases[index].physical_part, part_numbers_.size()).first->second;
          outcomes_.push_back({inspected.record, dataset.classes.at(true_label(cases[index])), part, fold});
          images_in_training_ += trained_on;
          count_marks(cases[index], inspected);
          keep_if_mistaken(inspector, inspected, outcomes_.back());
          if (progress) progress(static_cast<double>(index + 1) / static_cast<double>(cases.size()));
        });
  }

  Evaluation finish(const std::string& subject) const {
    Evaluation evaluation = evaluate(outcomes_);
    evaluation.images_in_training = images_in_training_;
    evaluation.marks = marks_;
    evaluation.marks_found = marks_found_;
    if (options_.report) write_evaluation_page(report_file_, subject, evaluation, mistakes_);
    return evaluation;
  }

 private:
  void count_marks(const Case& one, const InspectedPart& inspected) {
    for (const Example* example : one.examples) {
      marks_ += example->marks.size();
      marks_found_ += std::ranges::count_if(
          example->marks, [&](const Mark& mark) { return is_found(mark, example->image.name, inspected); });
    }
  }

  /// Escapes come first; of each kind, the surest mistake first.
  void keep_if_mistaken(const Inspector& inspector, const InspectedPart& inspected, const Outcome& outcome) {
    const double score = outcome.record.score.value_or(0);
    if (is_escape(outcome)) mistakes_.offer({0, score}, inspector, inspected, "Escape: labelled " + outcome.truth);
    if (is_false_reject(outcome)) mistakes_.offer({1, -score}, inspector, inspected, "False reject: labelled good");
  }

  const TrialOptions& options_;
  std::filesystem::path report_file_;
  Gallery mistakes_;
  std::vector<Outcome> outcomes_;
  std::map<std::string, int> part_numbers_;
  std::size_t images_in_training_ = 0;
  std::size_t marks_ = 0;
  std::size_t marks_found_ = 0;
};

/// The progress of a step that takes the whole job from `start` to `end`.
Progress step_of(const Progress& whole, double start, double end) {
  if (!whole) return {};
  return [=](double share) { whole(start + share * (end - start)); };
}

}  // namespace

Evaluation evaluate_model(const Inspector& inspector, const Dataset& dataset, const TrialOptions& options) {
  Scorecard scorecard(options);
  scorecard.inspect(inspector, dataset, 0, options.progress);
  return scorecard.finish("Model " + inspector.model().id());
}

Evaluation evaluate_folds(const Dataset& dataset, const Recipe& recipe, int folds, const TrialOptions& options) {
  constexpr double kTrainingShare = 0.9;
  if (folds < 2) throw InputError("evaluating by folds takes at least 2 folds");
  Scorecard scorecard(options);
  std::set<std::string> warned;
  const Notify warn_once = [&](const std::string& message) {
    if (options.warn && warned.insert(message).second) options.warn(message);
  };

  const std::vector<int> fold_of = assign_folds(dataset, recipe, folds);
  if (const std::size_t filled = std::set(fold_of.begin(), fold_of.end()).size(); std::cmp_less(filled, folds)) {
    throw InputError(fmt::format("the data set's parts fill only {} of {} folds; ask for fewer", filled, folds));
  }
  for (int fold = 0; fold < folds; ++fold) {
    Dataset training{.classes = dataset.classes};
    Dataset test{.classes = dataset.classes};
    for (std::size_t index = 0; index < fold_of.size(); ++index) {
      (fold_of[index] == fold ? test : training).examples.push_back(dataset.examples[index]);
    }
    const Progress progress = step_of(options.progress, 1.0 * fold / folds, (fold + 1.0) / folds);
    try {
      const Inspector inspector(train(training, recipe, warn_once, step_of(progress, 0, kTrainingShare)).model);
      scorecard.inspect(inspector, test, fold, step_of(progress, kTrainingShare, 1));
    } catch (const InputError& error) {
      throw InputError(fmt::format("training without fold {} of {}: {}", fold + 1, folds, error.what()));
    }
  }
  return scorecard.finish(fmt::format("{} folds of parts, each judged by a model trained on the others", folds));
}

}  // namespace kilnsight
