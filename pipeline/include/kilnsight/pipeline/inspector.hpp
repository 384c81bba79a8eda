#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/model.hpp"
#include "kilnsight/pipeline/parts.hpp"
#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// The shots of one view of a part, oldest first.
using Attempts = std::vector<Evidence>;

class Router;

/// Judges parts with one model. Cheap to copy; every method may be called from many threads at once.
class Inspector {
 public:
  explicit Inspector(const Model& model);
  /// With other routing, part or grading settings than the model was trained with.
  Inspector(const Model& model, const RecipeChanges& changes);

  /// Analyses and decides on one image.
  Record inspect(const cv::Mat& image, const std::string& part = "") const;

  /// Pixels to evidence. Bad input gives evidence with a fault, never an exception.
  Evidence analyse(const cv::Mat& image, const std::string& name) const;
  /// The same for each page of an image file, or of its bytes; never empty.
  std::vector<Evidence> analyse_file(const ImageFile& file) const;
  std::vector<Evidence> analyse_bytes(std::string_view bytes, const std::string& name) const;

  /// The evidence of a part's views to its record. `attempt` counts from 1; at `routing.max_attempts`, `resample`
  /// becomes `review`.
  Record decide(const std::string& part, std::span<const Evidence> views, int attempt = 1) const;
  /// The same where views were shot again: a failed capture gives way to a later shot, the scores of judged shots are
  /// averaged, and a confident defect stands.
  Record decide(const std::string& part, std::span<const Attempts> views, int attempt) const;

  /// Each cell's membership in "defective" (CV_32F), covering `evidence.heat_area`. Empty if there are no cell scores.
  cv::Mat heat_map(const Evidence& evidence) const;
  /// The score at which a part's membership in good is `g`.
  double score_at(double g) const;

  const Model& model() const { return model_; }
  /// The model's recipe with the changes.
  const Recipe& recipe() const;

 private:
  Model model_;
  std::shared_ptr<const Router> router_;
};

struct InspectedPart {
  Part part;
  /// One for each page of each image.
  std::vector<Evidence> views;
  Record record;
};

/// Analyses the part's images and decides. A file that cannot be read gives a `resample` record, not an exception.
InspectedPart inspect_part(const Inspector& inspector, const Part& part);

/// Inspects parts in parallel, and calls `take` for each in the given order, one at a time, as soon as its turn comes.
/// Memory depends on the number of threads, not of parts. An exception from `take` stops the run and is rethrown.
void inspect_parts(const Inspector& inspector, std::span<const Part> parts,
                   const std::function<void(const InspectedPart&)>& take);

}  // namespace kilnsight
