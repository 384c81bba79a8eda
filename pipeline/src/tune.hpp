#pragma once
#include <cstdlib>
inline int tune_epoch = 1;
#define TUNE(name, value) ([&] { thread_local int e = 0; thread_local double v; if (e != tune_epoch) { e = tune_epoch; v = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value); } return v; }())
