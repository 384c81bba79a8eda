# usage: Rscript cmeans.R SAMPLES
# Times e1071 on the c-means problem of kernels.cpp, and prints JSON.
file <- commandArgs(trailingOnly = TRUE)[1]
samples <- matrix(readBin(file, "double", file.size(file) / 8), ncol = 24, byrow = TRUE)
library(e1071)
seconds <- system.time(
  fit <- cmeans(samples, samples[1:32, ], iter.max = 20, m = 2, control = list(reltol = 1e-300))
)[["elapsed"]]
cat(sprintf(
  '{"seconds": %f, "iterations_done": %d, "objective": %f}\n',
  seconds, fit$iter, fit$withinerror * nrow(samples)
))
