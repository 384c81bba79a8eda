#pragma once

#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "kilnsight/pipeline/names.hpp"
#include "model/model_data.hpp"

// How each part of a model is stored. The field names here are the file format: renaming one needs a migration.
namespace nlohmann {

template <class Value>
struct adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<Value>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

template <>
struct adl_serializer<kilnsight::Reason> {
  static void to_json(json& to, kilnsight::Reason reason) { to = kilnsight::name_of(reason); }
  static void from_json(const json& from, kilnsight::Reason& reason) {
    reason = kilnsight::from_name<kilnsight::Reason>(from.get<std::string>()).value_or(kilnsight::Reason::unreadable);
  }
};

template <>
struct adl_serializer<cv::Mat> {
  static void to_json(json& to, const cv::Mat& matrix) {
    const cv::Mat whole = matrix.clone();
    to = {{"rows", whole.rows},
          {"columns", whole.cols},
          {"type", whole.type()},
          {"data", json::binary(std::vector<std::uint8_t>(whole.data, whole.data + whole.total() * whole.elemSize()))}};
  }
  static void from_json(const json& from, cv::Mat& matrix) {
    const int rows = from.at("rows");
    const int columns = from.at("columns");
    const int type = from.at("type");
    const json::binary_t& data = from.at("data").get_binary();
    const bool known = type == CV_8UC1 || type == CV_8UC3 || type == CV_32F || type == CV_64F;
    if (!known || rows < 0 || columns < 0 ||
        1.0 * rows * columns * CV_ELEM_SIZE(type) != static_cast<double>(data.size())) {
      throw std::invalid_argument("a matrix does not have its stated size");
    }
    matrix.create(rows, columns, type);
    std::copy(data.begin(), data.end(), matrix.data);
    if (!data.empty() && !cv::checkRange(matrix)) throw std::invalid_argument("a number is not finite");
  }
};

template <class Scalar, int kRows>
struct adl_serializer<Eigen::Matrix<Scalar, kRows, Eigen::Dynamic, Eigen::RowMajor>> {
  using Matrix = Eigen::Matrix<Scalar, kRows, Eigen::Dynamic, Eigen::RowMajor>;

  static void to_json(json& to, const Matrix& matrix) {
    cv::Mat_<Scalar> plain(matrix.rows(), matrix.cols());
    std::copy_n(matrix.data(), matrix.size(), reinterpret_cast<Scalar*>(plain.data));
    to = static_cast<const cv::Mat&>(plain);
  }
  static void from_json(const json& from, Matrix& matrix) {
    const auto plain = from.get<cv::Mat>();
    if (plain.empty()) return;
    if (plain.type() != cv::DataType<Scalar>::type || (kRows == 1 && plain.rows != 1)) {
      throw std::invalid_argument("a matrix has the wrong form");
    }
    matrix = Matrix::Map(plain.ptr<Scalar>(), plain.rows, plain.cols);
  }
};

}  // namespace nlohmann

namespace cv {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rect, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point2f, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size2f, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size2d, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RotatedRect, center, size, angle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Vec3d, val)
}  // namespace cv

namespace kilnsight::features {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline, pose)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, outline)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartSize, sides, straightness, rectangularity)
}  // namespace kilnsight::features

namespace kilnsight::fuzzy {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Discriminant, projection, centres, distance_floor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Embedding, weights, bias, projection)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prototypes, centres, labels, classes, fuzzifier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Neighbours, samples, grades, k, fuzzifier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzifiedFeatures, low, medium, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Normaliser, offset, scale)
}  // namespace kilnsight::fuzzy

namespace kilnsight {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameSizes::Range, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameSizes, ranges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutlineReferences, supports)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurfaceReferences, whitening, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShadeReferences, names, standards, classifier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(References, colour, frame_sizes, part_area, outlines, surfaces, part_size, shades)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredFace, number, corners, shown, thumbnail, tint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UsualValues, low, median, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckSet, references, tolerances, baseline)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Preprocessing, offset, gain, fuzzified)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Member, embedding, prototypes, noise_distance, neighbours)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CascadeStage, member, threshold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellThresholds, clear, suspicious)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Classifier, preprocessing, first_stage, members, thresholds, good_surface)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurfacePrior, weights, offset, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BackboneUse, sha256, reduction)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Detector, classifier, gain, offset, softness, dissent_weight, blend, prior)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prototype, label, patch, file, synthetic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Specimens, features, labels, verdicts, prototypes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, box, peak, score, shares, area, length, breadth, contrast, marks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, words, area)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deviation, reason, words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Membership, class_name, degree)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shade, colour, delta_e, memberships)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evidence, file, page, fault, detail, mismatch, deviation, size, capture, part_size,
                                   shade, findings, rest_score, rest_shares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HeldOut, evidence, part, label, fair)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelData, classes, find_part, faintest_probes, checks, detectors, backbone,
                                   prototypes, specimens, held_out, digests)
}  // namespace kilnsight
