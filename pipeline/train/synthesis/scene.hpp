#pragma once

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
  std::vector<Zone> defects;
  /// Non-zero for the cells that are on or near a defect, and so not known to be good.
  cv::Mat1b doubtful;
};

/// A shot as it is.
Scene plain_scene(const cv::Mat& frame, const Shot& shot);

/// A shot at a somewhat other scale and contrast, as another part of its kind might look.
Scene varied_scene(const cv::Mat& frame, const Shot& shot, cv::RNG& random);

/// Draws a defect of class `label` on good surface of a scene that owns its frame, and adds its zone.
/// Returns false if it found no room.
bool draw_defect(const Sketch& sketch, int label, Scene& scene, cv::RNG& random);

/// How a scene was made from its shot, so that it can be made again.
struct SceneKey {
  int shot = 0;
  /// 0 for the shot as it is; above for a varied scene; below for one with drawn defects alone.
  int variant = 0;

  bool drawn() const { return variant < 0; }
  cv::RNG random(int seed) const;
};

/// Defects to draw on one copy of a shot: few enough that most of it stays as it was.
int drawn_per_scene(const Shot& shot, Level level);

Scene make_scene(const Course& course, const cv::Mat& frame, SceneKey key);

}  // namespace kilnsight
