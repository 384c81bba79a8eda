# A plant's own grading rules, as an example to edit. They need no new training:
#
#   kilnsight inspect MODEL IMAGES -c configs/grading.yaml
#
# The classes are those of the generated samples. docs/grading.md has the rest.

grading:
  # Of the lengths and areas below. mm needs capture.pixel_size_mm.
  unit: px
  terms:
    length:
      # Not at all up to 30, fully from 70.
      long: {trapezoid: [30, 70, .inf, .inf]}
    area:
      # Fully up to 15, not at all from 45.
      tiny: {trapezoid: [0, 0, 15, 45]}
      large: {trapezoid: [400, 1200, .inf, .inf]}
    contrast:
      # The difference in brightness from the surface around, as a share of that surface's.
      faint: {gaussian: [0, 0.05]}
      high: {trapezoid: [0.05, 0.2, .inf, .inf]}

  rules:
    - IF length is long AND contrast is high THEN reject
    - IF class is speck AND area is tiny THEN tolerate
    - IF area is large AND contrast is faint THEN review
