#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/features/capture.hpp"
#include "kilnsight/features/fingerprint.hpp"
#include "kilnsight/features/frame_integrity.hpp"
#include "kilnsight/features/shade.hpp"
#include "kilnsight/features/size.hpp"

namespace kilnsight {

enum class Reason {
  good,
  defect,
  borderline,
  ambiguous,
  rule,
  unfamiliar,
  unreadable,
  no_part,
  exposure,
  blur,
  missing_view,
  repeated_frame,
  damaged_frame,
  size,
  shade,
};

/// A degree from 0 to 1, not a probability.
struct Membership {
  std::string class_name;
  double degree = 0;
};

struct Shade {
  /// The part's mean colour.
  features::Lab colour;
  /// Its CMC difference from the standard of its face and shade; unset if it has none.
  std::optional<double> delta_e;
  /// One for each of Model::shades().
  std::vector<Membership> memberships;

  /// Of the highest membership; empty if there is none.
  std::string name() const {
    return memberships.empty() ? "" : std::ranges::max_element(memberships, {}, &Membership::degree)->class_name;
  }
};

/// The face of a print that a tile shows.
struct FaceSeen {
  /// From 1.
  int number = 0;
  /// Clockwise quarter turns from the face as the model keeps it.
  int turn = 0;
};

/// A size or a shade that is out of tolerance.
struct Deviation {
  Reason reason = Reason::size;
  std::string words;
};

struct PrototypeMatch {
  int prototype = 0;  ///< Index into Model::prototypes().
  double membership = 0;
};

/// A feature's part in setting a region apart from good surface.
struct FeatureWeight {
  std::string name;
  std::string meaning;   ///< In a quality engineer's words.
  double deviation = 0;  ///< From good surface, in its standard deviations.
  double share = 0;      ///< Of the evidence that the features add, from 0 to 1.
};

/// Connected cells that look defective.
struct Finding {
  cv::Rect box;
  /// The centre of the strongest cell.
  cv::Point peak;
  /// Defect evidence, on the scale of a part's score.
  double score = 0;
  /// How the evidence divides among Model::classes(); zero for good, and one in all.
  std::vector<double> shares;
  /// Of the defect itself, in pixels; `breadth` is across its length.
  double area = 0;
  double length = 0;
  double breadth = 0;
  /// Difference in brightness from the surface around it, as a share of that surface's.
  double contrast = 0;
  /// How many separate marks it holds, as where pinholes lie close together.
  int marks = 1;
  /// Why the strongest cell looks defective, strongest first. Only an image's strongest findings have these.
  std::vector<PrototypeMatch> prototypes;
  std::vector<FeatureWeight> features;
};

/// How a part as a whole differs from the good ones, as when a piece or a print is missing.
struct Mismatch {
  std::string words;
  /// The pixels of mark that would account for it; unset where no mark could.
  std::optional<double> area;
};

/// What a check of the whole frame or part measured.
struct Measurement {
  std::string check;
  double value = 0;
  bool failed = false;
};

/// What one frame shows, before any threshold or rule is applied.
struct Evidence {
  std::string file;
  /// Which page of the file, from 0.
  int page = 0;
  /// Set where the frame could not be judged, or is `unfamiliar`; `detail` says why. Not judged until shown otherwise.
  std::optional<Reason> fault = Reason::unreadable;
  std::string detail;
  std::optional<Mismatch> mismatch;
  std::optional<Deviation> deviation;
  std::vector<Measurement> measurements;
  cv::Size size;
  features::Capture capture;
  std::optional<FaceSeen> face;
  /// In millimetres with a calibrated camera, and otherwise in pixels.
  std::optional<features::PartSize> part_size;
  std::optional<Shade> shade;
  /// These tell whether another frame is the same exposure, or the same surface. The second is taken only where a part
  /// must have views of several areas.
  features::FrameDigest digest;
  features::Fingerprint fingerprint;
  /// How like the training images the surface is as a whole, from 0 to 1.
  double typicality = 0;
  /// The log-odds of a defect that the look of the whole surface adds. Every score includes them.
  double prior = 0;
  /// Strongest first.
  std::vector<Finding> findings;
  /// The evidence of the surface outside the findings, and how it divides among the classes.
  double rest_score = 0;
  std::vector<double> rest_shares;
  /// Each cell's score (CV_32F), covering `heat_area` of the frame; Inspector::heat_map turns it into memberships.
  cv::Mat cell_scores;
  cv::Rect heat_area;

  /// The strongest evidence of a defect, before any rule.
  double score() const { return findings.empty() ? rest_score : std::max(rest_score, findings.front().score); }
  /// Whether the texture was classified, as it is even for an unfamiliar surface.
  bool judged() const { return !fault || fault == Reason::unfamiliar; }
};

/// Evidence that an image could not be judged.
inline Evidence failed_view(std::string file, Reason reason, std::string detail) {
  return {.file = std::move(file), .fault = reason, .detail = std::move(detail)};
}

}  // namespace kilnsight
