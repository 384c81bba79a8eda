#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

struct Prototype {
  int label = 0;  ///< Index into Model::classes().
  /// The training patch nearest to it (8 bits, grey or BGR), the image it is from, and whether its defect is synthetic.
  cv::Mat patch;
  std::string file;
  bool synthetic = false;
};

/// A trained model. Immutable, and cheap to copy.
class Model {
 public:
  /// Throws InputError, naming the file, if it is damaged or from a newer release.
  static Model load(const std::filesystem::path& file);
  static Model from_bytes(std::string_view bytes, const std::string& source);
  /// Writes the whole model or leaves the file as it was.
  void save(const std::filesystem::path& file) const;

  /// Eight hexadecimal digits, from the model's content.
  const std::string& id() const;
  const Recipe& recipe() const;
  /// "good", the trained defect classes, then "unknown".
  const std::vector<std::string>& classes() const;
  const std::vector<Prototype>& prototypes() const;
  /// The names of the shades that were taught or found; none for a product of one shade.
  const std::vector<std::string>& shades() const;
  /// How many faces the product's print has; zero if it does not repeat.
  int faces() const;
  /// In BGR, turned as the tile lay.
  cv::Mat face_picture(const FaceSeen& face, int longest_side) const;
  /// A sentence for each check that the model lacks, as one from an earlier release may. Show them wherever it is used.
  std::vector<std::string> cautions() const;
  /// Whether a frame with these very pixels was among the training images.
  bool trained_on(const cv::Mat& frame) const;

  /// Opaque outside the library.
  struct Content;
  explicit Model(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  const Content& content() const { return *content_; }

 private:
  std::shared_ptr<const Content> content_;
};

}  // namespace kilnsight
