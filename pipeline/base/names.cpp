#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {

const Names& names_of(Route) {
  static const Names names = {"accept", "review", "resample", "reject"};
  return names;
}

const Names& names_of(Reason) {
  static const Names names = {"good",         "defect",         "borderline",   "ambiguous", "rule",
                              "unfamiliar",   "unreadable",     "no_part",      "exposure",  "blur",
                              "missing_view", "repeated_frame", "damaged_frame"};
  return names;
}

const Names& names_of(Conclusion) {
  static const Names names = {"tolerate", "review", "reject"};
  return names;
}

const Names& names_of(TrainingStage) {
  static const Names names = {"reading", "sampling", "mining", "fitting", "calibrating"};
  return names;
}

const Names& names_of(Bayer) {
  static const Names names = {"none", "rggb", "bggr", "grbg", "gbrg"};
  return names;
}

const Names& names_of(Level) {
  static const Names names = {"cell", "image"};
  return names;
}

const Names& names_of(ClassifierKind) {
  static const Names names = {"prototypes", "neighbours"};
  return names;
}

const Names& names_of(Combine) {
  static const Names names = {"worst", "mean"};
  return names;
}

const Names& names_of(Unit) {
  static const Names names = {"auto", "px", "mm"};
  return names;
}

const Names& names_of(fuzzy::Scaling) {
  static const Names names = {"zscore", "minmax", "none"};
  return names;
}

const Names& names_of(fuzzy::Method) {
  static const Names names = {"fcm", "afc", "pcm"};
  return names;
}

const Names& names_of(fuzzy::Start) {
  static const Names names = {"kmeans", "random"};
  return names;
}

const Names& names_of(fuzzy::Conjunction) {
  static const Names names = {"min", "product"};
  return names;
}

const Names& names_of(fuzzy::Shape) {
  static const Names names = {"triangle", "trapezoid", "gaussian"};
  return names;
}

}  // namespace kilnsight
