# The classic classifier: one vector of texture features an image, and fuzzy c-means prototypes for each class.
#
# FOR SURFACE-WIDE FAULTS ONLY, such as orange peel or a wrong glaze. A pinhole or a crack is a tiny share of an
# image and vanishes in whole-image features: use the default recipe for those.
#
#   kilnsight train photos -o surface.ksm -c configs/whole-image.yaml

stages:
  image: [glcm, lbp, gabor]

normalisation: zscore

classifier:
  level: image
  good_prototypes: 4
  defect_prototypes: 4
  fuzzifier: 2
