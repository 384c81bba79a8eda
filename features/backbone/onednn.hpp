#pragma once

#include <oneapi/dnnl/dnnl.h>

#include <cstdint>
#include <memory>
#include <vector>

// The few operations of oneDNN that a transformer needs. Each runs on the thread that made it, and on no other.
namespace kilnsight::features::onednn {

using Layout = dnnl_memory_desc_t;
using Type = dnnl_data_type_t;

/// bfloat16 where the processor multiplies it, and otherwise 32-bit floats.
Type fastest_type();
inline std::size_t size_of(Type type) { return type == dnnl_bf16 ? 2 : 4; }

/// The steps are in elements; by default the rows are contiguous.
Layout matrix(std::int64_t rows, std::int64_t columns, Type type, std::int64_t row_step = 0,
              std::int64_t column_step = 1);
std::size_t bytes_of(const Layout& layout);

/// What follows a product.
enum class Then { store, add_to_output, gelu };

class Operation {
 public:
  /// output = left · right, plus a row of 32-bit floats if it is `biased`.
  static Operation product(const Layout& left, const Layout& right, const Layout& output, bool biased = false,
                           Then then = Then::store);
  /// Each row to a mean of 0 and a variance of 1.
  static Operation normalisation(const Layout& rows, float epsilon);
  static Operation softmax(const Layout& rows, const Layout& output);
  static Operation conversion(const Layout& from, const Layout& to);

  /// The order in which weights of this shape are multiplied fastest.
  static Layout packed_weights(std::int64_t inputs, std::int64_t outputs, Type type);

  void operator()(const void* input, void* output, const void* right = nullptr, const void* bias = nullptr) const;

 private:
  /// Takes the description over.
  explicit Operation(dnnl_primitive_desc_t description);

  std::shared_ptr<dnnl_primitive> primitive_;
  std::vector<std::shared_ptr<dnnl_memory>> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

}  // namespace kilnsight::features::onednn
