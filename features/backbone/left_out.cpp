#include <stdexcept>

#include "kilnsight/features/backbone.hpp"

namespace kilnsight::features {

std::shared_ptr<const Descriptor> backbone_descriptor(std::string_view /*weights*/, int /*reduction*/) {
  throw std::runtime_error("this program was built without the backbone; build it with -DKILNSIGHT_BACKBONE=ON");
}

}  // namespace kilnsight::features
