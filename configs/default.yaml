# Kilnsight's default recipe, with every key. A recipe of your own needs only the keys that it changes.
#
#   kilnsight train photos -o tiles.ksm -c recipe.yaml
#   kilnsight inspect tiles.ksm new-photos --set routing.max_attempts=1
#
# Keys marked [adjustable] can be changed wherever a model is used. The others need training again.

capture:
  # Look for the part against its background. With false, the whole frame is surface.
  find_part: true
  # Inspect only [x, y, width, height] of the frame, in pixels. With auto, all of it.
  region: auto
  # The side of a pixel on the part. With a number, regions are measured in millimetres. [adjustable]
  pixel_size_mm: auto
  # For 16-bit files: 12 if values run from 0 to 4095, 10 for 0 to 1023, 16 if white is near 65535.
  # With auto, a frame that may hold fewer than 16 bits is refused, since it may also be just dark. [adjustable]
  bit_depth: auto
  # For raw colour cameras, the top-left 2 x 2 pixels: none, rggb, bggr, grbg or gbrg. [adjustable]
  bayer: none
  # A camera file from `kilnsight calibrate`, beside this recipe. It sets pixel_size_mm too. [adjustable]
  calibration: ''
  # Something white that lies in every frame, as [x, y, width, height], to cancel the lamp's drift. With auto, none.
  white_patch: auto
  # Its usual [red, green, blue], from 0 to 1. With auto, training measures it. [adjustable]
  white_colour: auto
  # Every frame is multiplied by [red, green, blue]. `kilnsight relight` sets them. [adjustable]
  gains: auto

prints:
  # Look for faces that repeat, and compare each tile with its own.
  find: true

size: # [adjustable]
  # The sides that a part should have, such as [600, 300], in the records' unit. With auto, those of training.
  nominal: auto
  # Named ranges of the length, such as {'05': [598, 599.5]}. A part in none goes to review.
  calibres: {}

shades:
  # How many shades to find among the good parts by fuzzy c-means, or auto. To name them yourself, put good parts in
  # shades/NAME/ and leave this at 1.
  find: 1

# Tolerances of the checks of the whole frame and part: auto (from training), off, or [least, most], where either may be
# auto. Shares run from 0 to 1. [adjustable]
checks:
  blank_lines: auto
  repeated_lines: auto
  no_background: auto
  cut_part: auto
  # Turn this off if you trained on crops and inspect larger areas at the same scale.
  frame_size: auto
  brightness: auto
  pure_white: auto
  pure_black: auto
  focus: auto
  edge_width: auto
  grey: auto
  size: auto
  straightness: auto
  rectangularity: auto
  shade: auto
  unknown_face: auto
  print_offset: auto
  print_contrast: auto
  print_blotch: auto
  colour: auto
  redness: auto
  blueness: auto
  grain: auto
  part_area: auto
  novelty: auto
  loose_piece: auto
  lump: auto
  outline: auto
  no_rectangle: auto
  uneven_light: auto
  colour_histogram: auto

stages:
  # Texture of each 8 px cell: spots and blotches, edges, creases, long lines, grain, contrast against
  # the row and column, and colour (left out for grey images).
  cell: [bandpass, gradient, ridge, lines, grain, streak, chroma]
  # Texture of the whole image, for `classifier.level: image` and `kilnsight features`.
  image: [glcm, lbp, gabor, colour]
  # A pretrained network as a second opinion on grainy or mottled surfaces: facebook/dinov2-small, or a folder.
  backbone: ""
  # It sees each frame shrunk to at most this many pixels.
  backbone_pixels: 150000

# How features are scaled, from the training images alone: zscore, minmax or none.
normalisation: zscore

classifier:
  # cell classifies each cell, and finds small defects. image classifies one feature vector an image.
  level: cell
  # prototypes, or neighbours for fuzzy k-nearest neighbours.
  kind: prototypes
  # How prototypes are first placed: fcm (fuzzy c-means), afc (relaxed) or pcm (possibilistic).
  clustering: fcm
  # Where clustering starts: kmeans or random; and how many starts to take the best of.
  start: kmeans
  restarts: 1
  # Prototypes for the good class, and for each defect class. auto chooses from the data.
  good_prototypes: 8
  defect_prototypes: 3
  # The fuzzifier m, above 1: the higher, the softer the memberships. auto chooses from the data.
  fuzzifier: 1.2
  # The k of `kind: neighbours`.
  neighbours: 7
  # Turn each feature into three: low, medium and high.
  fuzzify: false

training:
  # The same images and seed give the same model.
  seed: 1
  # The name of the good class, if it is not `good` or `ok`. [adjustable]
  good_class: ''

routing: # [adjustable]
  # A part is accepted if its membership in good is above this, and is a confident defect if one less
  # that membership is.
  automatic_above: 0.8
  # If both are below this, the part is shot again. Between the two settings, it goes to review.
  ambiguous_below: 0.6
  # The share of defective parts that may be accepted: 0.02 is 2%. Lower sends more good parts to review.
  max_escape_rate: 0.02
  # The share of good parts that may be called confident defects.
  max_false_reject_rate: 0.01
  # Where a confident defect goes: review, or reject to scrap it unseen.
  confident_defect: review
  # Shots of a part before resample turns into review. A line that cannot shoot again sets 1.
  max_attempts: 3

parts: # [adjustable]
  # A regular expression whose first group, found in an image's path, is the part's id. Keep it in single quotes:
  # '([^/]+)__' makes t017__top.jpg and t017__side.jpg one part. If empty, each image is a part.
  pattern: ''
  # Images that a part must have.
  views: 1
  # worst for views of different areas; mean for repeated shots of one surface.
  combine: worst

grading: # [adjustable]
  # Your own words for a measure of a region or a part, such as length or count. For example:
  #   terms:
  #     length:
  #       long: {trapezoid: [20, 40, .inf, .inf]}
  terms: {}
  # Rules that tolerate, review, reject or give a grade. For example:
  #   rules:
  #     - IF class is crack AND length is long THEN reject
  rules: []
  # How AND combines degrees: min or product.
  conjunction: min
  # The terms' unit of length: px, mm, or auto for mm only if capture.pixel_size_mm is set.
  unit: auto
  # Your grades, the best first, such as [first, second, scrap]; and those that are sold. If empty, all but the last.
  grades: []
  sellable: []
