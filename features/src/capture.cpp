#include "kilnsight/features/capture.hpp"
