# Sorts printed tiles into first, second and scrap, and by calibre. An example to edit; docs/sorting.md has the rest.
# It suits the generated tiles that `kilnsight init` writes to printed/:
#
#   kilnsight train train -c recipe.yaml -o printed.ksm
#   kilnsight inspect printed.ksm inspect --sort boxes

capture:
  # Or name a file from `kilnsight calibrate` as capture.calibration.
  pixel_size_mm: 0.75

size:
  # Ranges of the length, in millimetres. A tile in none goes to review.
  calibres:
    '01': [200, 201.7]
    '02': [201.7, 203.4]

grading:
  # The best comes first, and the last is not sold.
  grades: [first, second, scrap]
  unit: mm
  terms:
    count:
      few: {trapezoid: [0, 0, 2, 3]}
      many: {trapezoid: [2, 3, .inf, .inf]}
    zone:
      # From 0 at the tile's centre to 1 at its edge.
      centre: {trapezoid: [0, 0, 0.3, 0.5]}
    length:
      short: {trapezoid: [0, 0, 6, 10]}
      long: {trapezoid: [10, 30, .inf, .inf]}
  rules:
    # A defect that no rule covers still sends the tile to review.
    - IF count of pinhole is few AND length is short AND zone is not centre THEN grade second
    - IF count of pinhole is many THEN grade scrap
    - IF class is crack AND length is long THEN grade scrap
