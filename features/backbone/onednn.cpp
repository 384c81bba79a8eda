#include "backbone/onednn.hpp"

#include <array>

#include "backbone/lazy_library.hpp"

// Each use looks its function up once.
#define KILNSIGHT_DNNL(name)                                           \
  [] {                                                                 \
    static auto* const found = KILNSIGHT_FROM(library(), dnnl_##name); \
    return found;                                                      \
  }()

namespace kilnsight::features::onednn {
namespace {

const LazyLibrary& library() {
  static const LazyLibrary loaded("libdnnl.so.2", "libdnnl2");
  return loaded;
}

void check(dnnl_status_t status) {
  if (status != dnnl_success) throw std::runtime_error("oneDNN failed with status " + std::to_string(status));
}

template <class Object>
std::shared_ptr<Object> create(auto* make, dnnl_status_t (*destroy)(Object*), auto... arguments) {
  Object* made = nullptr;
  check(make(&made, arguments...));
  return {made, destroy};
}

dnnl_engine_t engine() {
  // Debian builds oneDNN with OpenMP. With one thread for each caller it starts no pool, and oneTBB divides the work.
  static auto* const set_threads = library().find<void(int)>("omp_set_num_threads");
  set_threads(1);
  static const auto processor =
      create(KILNSIGHT_DNNL(engine_create), KILNSIGHT_DNNL(engine_destroy), dnnl_cpu, std::size_t{0});
  return processor.get();
}

dnnl_primitive_desc_t describe(const void* operation, const_dnnl_primitive_attr_t attributes = nullptr) {
  dnnl_primitive_desc_t description = nullptr;
  check(KILNSIGHT_DNNL(primitive_desc_create)(&description, operation, attributes, engine(), nullptr));
  return description;
}

const Layout& layout_of(const_dnnl_primitive_desc_t description, int argument) {
  return *KILNSIGHT_DNNL(primitive_desc_query_md)(description, dnnl_query_exec_arg_md, argument);
}

}  // namespace

Type fastest_type() {
  const bool native =
      (KILNSIGHT_DNNL(get_effective_cpu_isa)() & dnnl_cpu_isa_avx512_core_bf16) == dnnl_cpu_isa_avx512_core_bf16;
  return native ? dnnl_bf16 : dnnl_f32;
}

Layout matrix(std::int64_t rows, std::int64_t columns, Type type, std::int64_t row_step, std::int64_t column_step) {
  const dnnl_dims_t size = {rows, columns};
  const dnnl_dims_t steps = {row_step > 0 ? row_step : columns, column_step};
  Layout layout;
  check(KILNSIGHT_DNNL(memory_desc_init_by_strides)(&layout, 2, size, type, steps));
  return layout;
}

std::size_t bytes_of(const Layout& layout) { return KILNSIGHT_DNNL(memory_desc_get_size)(&layout); }

Operation::Operation(dnnl_primitive_desc_t description) {
  const std::shared_ptr<dnnl_primitive_desc> owned(description, KILNSIGHT_DNNL(primitive_desc_destroy));
  primitive_ = create(KILNSIGHT_DNNL(primitive_create), KILNSIGHT_DNNL(primitive_destroy), description);
  for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS}) {
    const Layout& layout = layout_of(description, argument);
    if (layout.ndims == 0) break;
    memories_.push_back(
        create(KILNSIGHT_DNNL(memory_create), KILNSIGHT_DNNL(memory_destroy), &layout, engine(), nullptr));
    arguments_.push_back({argument, memories_.back().get()});
  }
}

Operation Operation::product(const Layout& left, const Layout& right, const Layout& output, bool biased, Then then) {
  const auto steps = create(KILNSIGHT_DNNL(post_ops_create), KILNSIGHT_DNNL(post_ops_destroy));
  if (then == Then::add_to_output) check(KILNSIGHT_DNNL(post_ops_append_sum)(steps.get(), 1));
  if (then == Then::gelu) check(KILNSIGHT_DNNL(post_ops_append_eltwise)(steps.get(), 1, dnnl_eltwise_gelu_erf, 0, 0));
  const auto attributes = create(KILNSIGHT_DNNL(primitive_attr_create), KILNSIGHT_DNNL(primitive_attr_destroy));
  check(KILNSIGHT_DNNL(primitive_attr_set_post_ops)(attributes.get(), steps.get()));
  const Layout bias = matrix(1, output.dims[1], dnnl_f32);
  dnnl_matmul_desc_t operation;
  check(KILNSIGHT_DNNL(matmul_desc_init)(&operation, &left, &right, biased ? &bias : nullptr, &output));
  return Operation(describe(&operation, attributes.get()));
}

Layout Operation::packed_weights(std::int64_t inputs, std::int64_t outputs, Type type) {
  constexpr int kUsualRows = 256;
  const Layout left = matrix(kUsualRows, inputs, type);
  const Layout output = matrix(kUsualRows, outputs, type);
  Layout any;
  check(
      KILNSIGHT_DNNL(memory_desc_init_by_tag)(&any, 2, matrix(inputs, outputs, type).dims, type, dnnl_format_tag_any));
  dnnl_matmul_desc_t operation;
  check(KILNSIGHT_DNNL(matmul_desc_init)(&operation, &left, &any, nullptr, &output));
  const std::shared_ptr<dnnl_primitive_desc> description(describe(&operation), KILNSIGHT_DNNL(primitive_desc_destroy));
  return layout_of(description.get(), DNNL_ARG_WEIGHTS);
}

Operation Operation::normalisation(const Layout& rows, float epsilon) {
  dnnl_layer_normalization_desc_t operation;
  check(KILNSIGHT_DNNL(layer_normalization_forward_desc_init)(&operation, dnnl_forward_inference, &rows, nullptr,
                                                              epsilon, 0));
  return Operation(describe(&operation));
}

Operation Operation::softmax(const Layout& rows, const Layout& output) {
  dnnl_softmax_v2_desc_t operation;
  check(KILNSIGHT_DNNL(softmax_v2_forward_desc_init)(&operation, dnnl_forward_inference, dnnl_softmax_accurate, &rows,
                                                     &output, 1));
  return Operation(describe(&operation));
}

Operation Operation::conversion(const Layout& from, const Layout& to) {
  dnnl_primitive_desc_t description = nullptr;
  check(KILNSIGHT_DNNL(reorder_primitive_desc_create)(&description, &from, engine(), &to, engine(), nullptr));
  return Operation(description);
}

void Operation::operator()(const void* input, void* output, const void* right, const void* bias) const {
  thread_local const auto stream =
      create(KILNSIGHT_DNNL(stream_create), KILNSIGHT_DNNL(stream_destroy), engine(), dnnl_stream_default_flags);
  const std::array<const void*, 4> data{input, output, right, bias};
  for (std::size_t k = 0; k < arguments_.size(); ++k)
    check(KILNSIGHT_DNNL(memory_set_data_handle)(arguments_[k].memory, const_cast<void*>(data.at(k))));
  check(KILNSIGHT_DNNL(primitive_execute)(primitive_.get(), stream.get(), static_cast<int>(arguments_.size()),
                                          arguments_.data()));
}

}  // namespace kilnsight::features::onednn
