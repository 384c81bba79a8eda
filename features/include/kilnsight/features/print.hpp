#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <vector>

#include "kilnsight/features/size.hpp"

// A printed product repeats a few pictures, its faces. A tile shows one of them, in any quarter turn.

namespace kilnsight::features {

inline constexpr int kThumbnailSide = 48;

/// The coarse detail of what lies between a tile's corners, as a small square. Its length is under one, and near one
/// unless the tile is plain.
cv::Mat1f print_thumbnail(const cv::Mat& frame, const Corners& corners);

/// How a tile's thumbnail lies on a face's.
struct CoarseMatch {
  /// Index into the faces that were offered.
  int face = 0;
  /// The tile's corner that is the face's first.
  int turn = 0;
  /// Of the face's detail against the tile's, as shares of the face's width and height.
  cv::Point2f shift;
  /// Their correlation, which is 1 for a bold print and its copy.
  float likeness = 0;
};

/// How far off centre a print is looked for. `any` is up to a tenth of the tile, and costs far more.
enum class Shifts { small, any };

/// The likeliest faces and turns, best first.
std::vector<CoarseMatch> match_thumbnail(const cv::Mat1f& tile, std::span<const cv::Mat1f> faces,
                                         Shifts shifts = Shifts::small);

/// In cells of a thumbnail.
inline constexpr std::array kBlotchSigmas{1.3, 2.6};
using Blotches = std::array<double, kBlotchSigmas.size()>;

/// In a frame without its print: the most that a patch of each size differs from the rest, as a share of the
/// brightness.
Blotches strongest_blotches(const cv::Mat& plain, const Corners& corners);

/// One face, as the mean of some tiles.
class Face {
 public:
  /// `planes` has the luma, of an even size, with blueness and redness side by side below it at half the resolution.
  /// `corners` are where a tile's corners usually lie, and `shown` is the convex hull of what any tile showed. Throws
  /// std::invalid_argument if they do not fit.
  Face(const cv::Mat1b& planes, const Corners& corners, const std::vector<cv::Point2f>& shown);

  const Corners& corners() const { return corners_; }
  const cv::Mat1b& luma() const { return luma_; }
  /// Half of blue less luma and of red less luma, around 128.
  const cv::Mat2b& chroma() const { return chroma_; }
  /// Places all over it that are rich in detail.
  const std::vector<cv::Point2f>& landmarks() const { return landmarks_; }

  /// The bounds of what was shown, in the row and the column of a point. A print that lies off centre shows more.
  cv::Rect2f shown_near(cv::Point2f point) const;
  /// The mean step in luma over a few pixels, by which a guess beyond those bounds is out.
  float roughness() const { return roughness_; }

  /// Blue, green and red from 0 to 1, of the pixel at a point or else the nearest one.
  cv::Vec3f colour_at(cv::Point2f point) const;
  /// In BGR and 8 bits, turned as a tile that matched it with this turn.
  cv::Mat picture(int turn, int longest_side) const;

 private:
  Corners corners_;
  cv::Mat1b luma_;
  cv::Mat2b chroma_;
  std::vector<cv::Point2f> landmarks_;
  std::vector<cv::Range> shown_in_rows_;
  std::vector<cv::Range> shown_in_columns_;
  float roughness_ = 0;
};

/// From a frame's points to a face's. It is quadratic, which takes in perspective and most of a lens's distortion.
struct Warp {
  cv::Point2d centre;
  double radius = 1;
  /// The weights of `powers`, for x and for y.
  cv::Matx<double, 2, 6> terms;

  /// From the tile's corners to the face's.
  static Warp between(const Corners& tile, const Corners& face, const CoarseMatch& match);

  cv::Vec6d powers(cv::Point2d point) const;
  cv::Point2d operator()(cv::Point2d point) const { return terms * powers(point); }
  cv::Matx22d jacobian(cv::Point2d point) const;
  cv::Point2d inverse(cv::Point2d on_face) const;
};

/// A tile against its face.
struct Registration {
  int turn = 0;
  Warp warp;
  /// The correlation of their detail.
  double likeness = 0;
  /// The contrast of the tile's print, as a share of the face's.
  double strength = 0;
  /// How far the print is from its usual place, in pixels, at the tile's worst corner.
  double offset = 0;
  /// The tile's colour over the face's, on a coarse grid over `box`.
  cv::Mat3f light;
  cv::Rect box;
};

/// Aligns the face with the tile's print to a fraction of a pixel.
Registration register_face(const cv::Mat& frame, const Corners& corners, const Face& face, const CoarseMatch& match);

/// The frame as it would be had the tile been left plain: each pixel differs from the tile's own colour as much as it
/// differs from the face. Differences count less on dark ink and at sharp edges of the print, where no two tiles agree.
cv::Mat remove_print(const cv::Mat& frame, const Capture& capture, const Face& face, const Registration& registration);

/// Averages tiles into a face.
class FaceAverage {
 public:
  /// The face is this tile's shape, times `scale`, with a margin for prints that lie off centre.
  FaceAverage(const Corners& tile, double scale, int channels);

  /// Where that tile's corners lie on the face.
  const Corners& first_corners() const { return first_corners_; }

  /// Adds the pixels within the outline, times the gain of each channel. Takes up to 255 tiles.
  void add(const cv::Mat& frame, const Outline& outline, const Warp& warp, const cv::Vec3f& gains);
  void add(const FaceAverage& other);
  /// For Face. Where three tiles or more show a pixel, its least and greatest values are left out, and with them a
  /// defect of one tile.
  cv::Mat1b planes() const;
  std::vector<cv::Point2f> shown() const;

 private:
  Corners first_corners_;
  cv::Mat sums_;
  cv::Mat least_;
  cv::Mat greatest_;
  cv::Mat1b counts_;
  std::vector<cv::Point2f> outlines_;
};

/// Gives the pixels that are not `known` a smooth continuation of those that are.
void fill_unknown(cv::Mat& values, const cv::Mat1b& known);

}  // namespace kilnsight::features
