#include "backbone/transformer.hpp"

#include <opencv2/imgproc.hpp>

#include "backbone/safetensors.hpp"
#include "kilnsight/features/backbone.hpp"

namespace kilnsight::features {
namespace {

using onednn::matrix;
using onednn::Operation;
using onednn::Then;

constexpr int kHeadWidth = 64;
constexpr int kExpansion = 4;
constexpr int kPatchValues = 3 * kPatchSide * kPatchSide;
constexpr float kEpsilon = 1e-6F;
/// Of ImageNet's red, green and blue, by which the network's input is scaled.
constexpr std::array kMeans{0.485F, 0.456F, 0.406F};
constexpr std::array kSpreads{0.229F, 0.224F, 0.225F};

/// A row for each patch: its red plane, its green and its blue.
cv::Mat1f patch_rows(const cv::Mat3f& window) {
  const int columns = window.cols / kPatchSide;
  cv::Mat1f rows(window.rows / kPatchSide * columns, kPatchValues);
  for (int y = 0; y < window.rows; ++y) {
    for (int x = 0; x < window.cols; ++x) {
      float* value = rows[y / kPatchSide * columns + x / kPatchSide] + y % kPatchSide * kPatchSide + x % kPatchSide;
      for (int channel = 0; channel < 3; ++channel)
        value[channel * kPatchSide * kPatchSide] = (window(y, x)[channel] - kMeans.at(channel)) / kSpreads.at(channel);
    }
  }
  return rows;
}

}  // namespace

/// The operations and the memory for one number of tokens.
class Transformer::Pass {
 public:
  Pass(const Transformer& network, int count)
      : width_(network.width()),
        type_(network.type_),
        tokens_(matrix(count, width_, dnnl_f32)),
        narrow_(matrix(count, width_, type_)),
        joined_(matrix(count, 3 * width_, type_)),
        wide_(matrix(count, kExpansion * width_, type_)),
        normalise_(Operation::normalisation(tokens_, kEpsilon)),
        narrow_down_(Operation::conversion(tokens_, narrow_)),
        project_(Operation::product(narrow_, network.blocks_.front().query_key_value.layout, joined_, true)),
        mix_(Operation::product(narrow_, network.blocks_.front().mix.layout, tokens_, true, Then::add_to_output)),
        expand_(Operation::product(narrow_, network.blocks_.front().expand.layout, wide_, true, Then::gelu)),
        contract_(
            Operation::product(wide_, network.blocks_.front().contract.layout, tokens_, true, Then::add_to_output)),
        count_(count),
        gather_(Operation::conversion(matrix(count, kHeadWidth, type_, 3 * width_), matrix(count, kHeadWidth, type_))),
        transpose_(
            Operation::conversion(matrix(kHeadWidth, count, type_, 1, 3 * width_), matrix(kHeadWidth, count, type_))),
        compare_(Operation::product(matrix(count, kHeadWidth, type_), matrix(kHeadWidth, count, type_),
                                    matrix(count, count, dnnl_f32))),
        softmax_(Operation::softmax(matrix(count, count, dnnl_f32), matrix(count, count, type_))),
        attend_(Operation::product(matrix(count, count, type_), matrix(count, kHeadWidth, type_),
                                   matrix(count, kHeadWidth, type_))),
        scatter_(Operation::conversion(matrix(count, kHeadWidth, type_), matrix(count, kHeadWidth, type_, width_))) {}

  void run(const Block& block, cv::Mat1f& tokens) {
    normalise(tokens);
    project_(small_.data, large_.data, block.query_key_value.weights.data, block.query_key_value.bias.data);
    for (int head = 0; head < width_ / kHeadWidth; ++head) attend(head);
    mix_(small_.data, tokens.data, block.mix.weights.data, block.mix.bias.data);
    normalise(tokens);
    expand_(small_.data, large_.data, block.expand.weights.data, block.expand.bias.data);
    contract_(large_.data, tokens.data, block.contract.weights.data, block.contract.bias.data);
  }

 private:
  cv::Mat room(int columns) const { return cv::Mat1f(count_, columns); }

  void normalise(const cv::Mat1f& tokens) {
    normalise_(tokens.data, large_.data);
    narrow_down_(large_.data, small_.data);
  }

  // oneDNN's fast products want contiguous matrices, so each head's columns are copied out and back.
  void attend(int head) {
    const auto column = [&](int part) { return (part * width_ + head * kHeadWidth) * onednn::size_of(type_); };
    gather_(large_.data + column(0), left_.data);
    transpose_(large_.data + column(1), right_.data);
    compare_(left_.data, likeness_.data, right_.data);
    softmax_(likeness_.data, attention_.data);
    gather_(large_.data + column(2), right_.data);
    attend_(attention_.data, left_.data, right_.data);
    scatter_(left_.data, small_.data + column(0));
  }

  int width_;
  onednn::Type type_;
  onednn::Layout tokens_, narrow_, joined_, wide_;
  Operation normalise_, narrow_down_, project_, mix_, expand_, contract_;
  int count_;
  Operation gather_, transpose_, compare_, softmax_, attend_, scatter_;
  cv::Mat small_ = room(width_), large_ = room(kExpansion * width_);
  cv::Mat left_ = room(kHeadWidth), right_ = room(kHeadWidth), likeness_ = room(count_), attention_ = room(count_);
};

Transformer::Transformer(std::string_view weights, int blocks, onednn::Type type) : type_(type) {
  const Safetensors file(weights);
  class_token_ = file.matrix("embeddings.cls_token", 0, 1).t();
  const cv::Mat1f places = file.matrix("embeddings.position_embeddings", 0, width());
  const int side = cvRound(std::sqrt(places.rows - 1));
  if (width() % kHeadWidth != 0 || side == 0 || side * side != places.rows - 1 ||
      file.has("embeddings.register_tokens"))
    throw std::invalid_argument("it is not a plain DINOv2 network");
  class_token_ += places.row(0);
  // A cv::Mat has at most 512 channels.
  for (int first = 0; first < width(); first += kHeadWidth)
    places_.push_back(places(cv::Rect(first, 1, kHeadWidth, side * side)).clone().reshape(kHeadWidth, side));
  const std::string name = "embeddings.patch_embeddings.projection.";
  patches_ = pack(file.matrix(name + "weight", width(), kPatchValues), file.matrix(name + "bias", width(), 1));
  for (int index = 0; index < blocks; ++index) blocks_.push_back(read_block(file, index));
}

Transformer::Linear Transformer::pack(const cv::Mat1f& weights, const cv::Mat1f& bias) const {
  const onednn::Layout layout = Operation::packed_weights(weights.cols, weights.rows, type_);
  Linear linear{layout, cv::Mat1b(1, static_cast<int>(onednn::bytes_of(layout))), bias};
  Operation::conversion(matrix(weights.cols, weights.rows, dnnl_f32, 1, weights.cols), layout)(weights.data,
                                                                                               linear.weights.data);
  return linear;
}

Transformer::Block Transformer::read_block(const Safetensors& file, int index) const {
  const auto read = [&](const std::string& name, int rows, int columns) {
    return file.matrix("encoder.layer." + std::to_string(index) + "." + name, rows, columns);
  };
  const auto after_normalisation = [&](const std::string& norm, const cv::Mat1f& weights, cv::Mat1f bias) {
    const cv::Mat1f gain = read(norm + ".weight", 1, width());
    const cv::Mat1f shift = read(norm + ".bias", 1, width());
    for (int row = 0; row < weights.rows; ++row) bias(row) += static_cast<float>(weights.row(row).dot(shift));
    return pack(weights.mul(cv::repeat(gain, weights.rows, 1)), bias);
  };
  const auto scaled_output = [&](const std::string& layer, int inputs, const std::string& scale) {
    const cv::Mat1f gain = read(scale + ".lambda1", width(), 1);
    cv::Mat1f weights = read(layer + ".weight", width(), inputs);
    for (int row = 0; row < weights.rows; ++row) weights.row(row) *= gain(row);
    return pack(weights, read(layer + ".bias", width(), 1).mul(gain));
  };
  cv::Mat1f weights;
  cv::Mat1f bias;
  for (const std::string part : {"query", "key", "value"}) {
    const double scale = part == "query" ? 1 / std::sqrt(kHeadWidth) : 1;
    weights.push_back(cv::Mat1f(scale * read("attention.attention." + part + ".weight", width(), width())));
    bias.push_back(cv::Mat1f(scale * read("attention.attention." + part + ".bias", width(), 1)));
  }
  const int wide = kExpansion * width();
  return {after_normalisation("norm1", weights, bias), scaled_output("attention.output.dense", width(), "layer_scale1"),
          after_normalisation("norm2", read("mlp.fc1.weight", wide, width()), read("mlp.fc1.bias", wide, 1)),
          scaled_output("mlp.fc2", wide, "layer_scale2")};
}

cv::Mat1f Transformer::first_tokens(cv::Size grid) const {
  cv::Mat1f tokens(1 + grid.area(), width());
  class_token_.copyTo(tokens.row(0));
  for (int first = 0; const cv::Mat& some : places_) {
    cv::Mat stretched;
    cv::resize(some, stretched, grid, 0, 0, cv::INTER_CUBIC);
    stretched.reshape(1, grid.area()).copyTo(tokens(cv::Rect(first, 1, kHeadWidth, grid.area())));
    first += kHeadWidth;
  }
  return tokens;
}

cv::Mat1f Transformer::describe(const cv::Mat3f& window) const {
  cv::Mat1f tokens = first_tokens(window.size() / kPatchSide);
  const cv::Mat1f patches = patch_rows(window);
  const onednn::Layout narrow = matrix(patches.rows, kPatchValues, type_);
  cv::Mat1f converted(patches.size());
  Operation::conversion(matrix(patches.rows, kPatchValues, dnnl_f32), narrow)(patches.data, converted.data);
  Operation::product(narrow, patches_.layout, matrix(patches.rows, width(), dnnl_f32), true, Then::add_to_output)(
      converted.data, tokens[1], patches_.weights.data, patches_.bias.data);
  Pass pass(*this, tokens.rows);
  for (const Block& block : blocks_) pass.run(block, tokens);
  return tokens.rowRange(1, tokens.rows);
}

}  // namespace kilnsight::features
