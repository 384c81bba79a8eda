#pragma once

#include <string_view>

// Each message is one line on standard error, whatever names it holds.
namespace kilnsight::station {

void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace kilnsight::station
