#include "evaluate/scorecard.hpp"

#include <opencv2/imgproc.hpp>

#include "base/in_order.hpp"
#include "evaluate/evaluation_page.hpp"
#include "evaluate/mistakes.hpp"
#include "evaluate/recommendation.hpp"
#include "io/images/image_file.hpp"
#include "report/explanations/view_frames.hpp"
#include "report/pictures/pictures.hpp"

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

cv::Rect box_of(const Mark& mark, cv::Size frame) {
  std::vector<cv::Point2f> corners = mark.polygon;
  for (cv::Point2f& corner : corners) corner = {corner.x * frame.width, corner.y * frame.height};
  return cv::boundingRect(corners) & cv::Rect({}, frame);
}

}  // namespace

Scorecard::Scorecard(const EvaluationOptions& options)
    : options_(options), mistakes_(options.report ? options.report->most_parts : 0) {
  if (options.report) report_file_ = prepare_report(options.report->folder);
}

void Scorecard::count_marks(const Inspector& inspector, const Dataset& dataset, const Example& example,
                            const InspectedPart& inspected) {
  constexpr std::size_t kMostPictured = 120;
  constexpr int kPictureSide = 192;
  const std::string& file = example.image.name;
  const auto view = std::ranges::find(inspected.views, file, &Evidence::file);
  marks_ += example.marks.size();
  cv::Mat frame;
  for (const Mark& mark : example.marks) {
    const cv::Rect box = view == inspected.views.end() ? cv::Rect() : box_of(mark, view->size);
    const auto touches = [&](const Region& region) {
      return region.file == file && !(region.finding.box & box).empty();
    };
    if (std::ranges::any_of(inspected.record.regions, touches)) continue;
    ++marks_missed_;
    if (!options_.report || box.empty() || pictured_.size() == kMostPictured) continue;
    if (frame.empty()) frame = read_view_frame(inspector, inspected.part, *view);
    if (frame.empty()) continue;
    pictured_.push_back({file, dataset.classes.at(mark.label), box, data_uri(close_up(frame, box, kPictureSide)),
                         close_up_area(box, frame.size())});
  }
}

void Scorecard::inspect(const Inspector& inspector, const Dataset& dataset, int fold,
                        const std::function<void(double)>& progress) {
  max_escape_rate_ = inspector.recipe().routing.max_escape_rate;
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
          images_from_review_ += chosen_by_review(example->image.path) ? 1 : 0;
          count_marks(inspector, dataset, *example, inspected);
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
  evaluation.marks_found = marks_ - marks_missed_;
  evaluation.images_from_review = images_from_review_;
  evaluation.recommendation = recommend(evaluation, max_escape_rate_);
  if (options_.report) write_evaluation_page(report_file_, subject, evaluation, mistakes_, pictured_);
  return evaluation;
}

Evaluation evaluate_model(const Inspector& inspector, const Dataset& dataset, const EvaluationOptions& options) {
  Scorecard scorecard(options);
  scorecard.inspect(inspector, dataset, 0, options.progress);
  return scorecard.finish("Model " + inspector.model().id());
}

}  // namespace kilnsight
