#pragma once

#include "kilnsight/features/image_pyramid.hpp"
#include "train/context.hpp"

namespace kilnsight {

/// The cells of one defect, or those among which it lies.
struct Zone {
  int label = kGood;
  std::vector<cv::Point> cells;
  /// How many of them, the most defective, stand for the defect.
  int keep = 1;
  /// Whether most of the cells show it, as under a mask and unlike in a box or a whole image.
  bool tight = false;
};

/// A frame to learn from, and what is known of its cells.
struct Scene {
  cv::Mat frame;
  features::Capture capture;
  cv::Size cell_size;
  std::vector<Zone> defects;
  /// Non-zero for the cells that are on or near a defect, and so not known to be good.
  cv::Mat1b doubtful;
};

/// A training frame as it is, at the descriptor's level.
Scene plain_scene(const features::ImagePyramid::Level& level, const TrainingFrame& source,
                  const features::Descriptor& descriptor);

Canvas canvas_of(const TrainingFrame& source, const features::Descriptor& descriptor);

/// Paints a defect of class `label` on good surface of a scene that owns its frame, and adds its zone.
/// Returns false if it found no room.
bool add_synthetic_defect(const DefectParameters& defect, int label, Scene& scene, cv::RNG& random);

/// How a scene was made from its frame, so that it can be made again.
struct SceneKey {
  int frame = 0;
  /// 0 for the frame as it is; above for a varied scene; below for one with synthetic defects alone.
  int variant = 0;

  bool synthetic() const { return variant < 0; }
  cv::RNG random(int seed) const;
};

/// Synthetic defects on one copy of a frame: few enough that most of it stays as it was.
int defects_per_scene(const TrainingFrame& source, const features::Descriptor& descriptor);

Scene make_scene(const TrainingContext& context, const features::ImagePyramid::Level& level, SceneKey key);

}  // namespace kilnsight
