#include "kilnsight/fuzzy/matrix.hpp"
