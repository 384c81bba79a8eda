#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
