#include "evaluate/scorecard.hpp"

#include <opencv2/imgproc.hpp>

#include "base/in_order.hpp"
#include "evaluate/evaluation_page.hpp"
#include "evaluate/mistakes.hpp"
#include "io/images/image_file.hpp"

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

}  // namespace

Scorecard::Scorecard(const EvaluationOptions& options)
    : options_(options), mistakes_(options.report ? options.report->most_parts : 0) {
  if (options.report) report_file_ = prepare_report(options.report->folder);
}

void Scorecard::inspect(const Inspector& inspector, const Dataset& dataset, int fold,
                        const std::function<void(double)>& progress) {
  const std::vector<Case> cases = group_into_cases(dataset, options_.each_image);
  const auto inspect_case = [&](std::size_t index) {
    return std::pair(inspect_part(inspector, cases[index].part), count_trained_on(inspector, cases[index].part));
  };
  work_in_order(
      cases.size(), inspect_case, [&](std::size_t index, const std::pair<InspectedPart, std::size_t>& result) {
        const InspectedPart& inspected = result.first;
        const int part = part_numbers_.try_emplace(cases[index].physical_part, part_numbers_.size()).first->second;
        const Outcome& outcome =
            outcomes_.emplace_back(Outcome{inspected.record, dataset.classes.at(true_label(cases[index])), part, fold});
        images_in_training_ += result.second;
        for (const Example* example : cases[index].examples) {
          marks_ += example->marks.size();
          marks_found_ += std::ranges::count_if(
              example->marks, [&](const Mark& mark) { return is_found(mark, example->image.name, inspected); });
        }
        // Escapes come first; of each kind, the surest mistake first.
        const double score = outcome.record.score.value_or(0);
        if (is_escape(outcome)) mistakes_.offer({0, score}, inspector, inspected, "Escape: labelled " + outcome.truth);
        if (is_false_reject(outcome)) mistakes_.offer({1, -score}, inspector, inspected, "False reject: labelled good");
        if (progress) progress(static_cast<double>(index + 1) / static_cast<double>(cases.size()));
      });
}

Evaluation Scorecard::finish(const std::string& subject) const {
  Evaluation evaluation = evaluate(outcomes_);
  evaluation.images_in_training = images_in_training_;
  evaluation.marks = marks_;
  evaluation.marks_found = marks_found_;
  if (options_.report) write_evaluation_page(report_file_, subject, evaluation, mistakes_);
  return evaluation;
}

Evaluation evaluate_model(const Inspector& inspector, const Dataset& dataset, const EvaluationOptions& options) {
  Scorecard scorecard(options);
  scorecard.inspect(inspector, dataset, 0, options.progress);
  return scorecard.finish("Model " + inspector.model().id());
}

}  // namespace kilnsight
