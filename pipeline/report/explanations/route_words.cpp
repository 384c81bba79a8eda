#include <fmt/format.h>

#include <algorithm>

#include "base/wording.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "report/explanations/region_words.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

std::string_view route_in_words(Route route) {
  switch (route) {
    case Route::accept:
      return "Accepted";
    case Route::review:
      return "Sent to review";
    case Route::resample:
      return "To be photographed again";
    case Route::reject:
      return "Rejected";
  }
  return {};
}

std::string likeness_in_words(const Record& record) {
  const std::string name = record.class_name.value_or("good");
  if (name == "good") return "";
  return name == "unknown" ? " The defect is like no trained class." : fmt::format(" It is most like {}.", name);
}

std::string deciding_rule_in_words(const Record& record) {
  const Conclusion conclusion = record.route == Route::reject ? Conclusion::reject : Conclusion::review;
  const FiredRule* strongest = nullptr;
  for (const FiredRule& rule : record.rules) {
    if (rule.conclusion == conclusion && (strongest == nullptr || rule.strength > strongest->strength)) {
      strongest = &rule;
    }
  }
  if (strongest == nullptr) return "a rule of the plant applies.";
  return fmt::format("the plant's rule \"{}\" holds for {}, with strength {:.2f}.", strongest->text,
                     subject_in_words(*strongest), strongest->strength);
}

std::string reason_in_words(const Record& record, const RoutingOptions& routing) {
  const double good = membership_in(record, "good").value_or(0);
  const auto with_detail = [&](std::string_view cause) {
    if (record.detail.starts_with(cause)) return record.detail + '.';
    return record.detail.empty() ? fmt::format("{}.", cause) : fmt::format("{} ({}).", cause, record.detail);
  };
  switch (record.reason) {
    case Reason::good:
      return fmt::format("its membership in good is {:.2f}, over the {:.2f} needed to pass without a person.", good,
                         routing.automatic_above);
    case Reason::defect:
      return fmt::format("it looks defective, with membership {:.2f}; over {:.2f} is a confident defect.{}", 1 - good,
                         routing.automatic_above, likeness_in_words(record));
    case Reason::borderline:
      return fmt::format("it leans towards {}, with membership {:.2f}, but a confident verdict needs over {:.2f}.{}",
                         good < 0.5 ? "defective" : "good", std::max(good, 1 - good), routing.automatic_above,
                         likeness_in_words(record));
    case Reason::ambiguous:
      return fmt::format("neither its membership in good ({:.2f}) nor in defective ({:.2f}) reaches {:.2f}.", good,
                         1 - good, routing.ambiguous_below);
    case Reason::rule:
      return deciding_rule_in_words(record);
    case Reason::unfamiliar:
      return record.detail.empty() ? "it is unlike the training images." : record.detail + '.';
    case Reason::size:
    case Reason::shade:
      return record.detail + '.';
    case Reason::unreadable:
      return with_detail("an image could not be used");
    case Reason::no_part:
      return with_detail("no whole part was found");
    case Reason::exposure:
      return with_detail("the exposure is far from that of the training images");
    case Reason::blur:
      return with_detail("the image is blurred");
    case Reason::missing_view:
      return with_detail("a view is missing");
    case Reason::repeated_frame:
      return with_detail("the camera sent the same frame again");
    case Reason::damaged_frame:
      return with_detail("the frame does not show all of the part");
  }
  return {};
}

bool asks_for_another_shot(Reason reason) {
  return reason != Reason::good && reason != Reason::defect && reason != Reason::borderline && reason != Reason::rule &&
         reason != Reason::unfamiliar && reason != Reason::size && reason != Reason::shade;
}

}  // namespace

std::string explain_route(const Inspector& inspector, const Record& record) {
  std::string words =
      fmt::format("{}: {}", route_in_words(record.route), reason_in_words(record, inspector.recipe().routing));
  if (record.route == Route::review && asks_for_another_shot(record.reason)) words += " No further shot is allowed.";
  if (const Names box = box_of(record); record.route == Route::accept && !box.empty())
    words += fmt::format(" Its box is {}.", fmt::join(box, ", "));
  if (const auto tolerated = std::ranges::count_if(record.regions, &Region::tolerated); tolerated > 0) {
    words += fmt::format(" The plant's rules tolerate {}.", wording::counted(tolerated, "region"));
  }
  if (record.reason == Reason::unfamiliar && !record.rules.empty()) words += " No rule decides on an unfamiliar part.";
  if (!inspector.recipe().grading.rules.empty() && record.rules.empty() && !record.regions.empty()) {
    words += " None of the plant's rules holds for its regions.";
  }
  if (record.route == Route::accept && record.regions.empty()) words += " No region stands out from good surface.";
  return words;
}

}  // namespace kilnsight
