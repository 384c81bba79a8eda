#pragma once

#include <nlohmann/json_fwd.hpp>

namespace kilnsight {

/// Brings the body of a model file from an earlier format to the present one. Its scores stay the same.
void migrate_model(nlohmann::json& body, unsigned format);

}  // namespace kilnsight
