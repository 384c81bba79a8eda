# Rejects confident defects without showing them to a person. Doubtful parts still go to review.
#
# It needs no new training:
#
#   kilnsight inspect tiles.ksm new-photos -c configs/reject.yaml
#
# First run `kilnsight evaluate` with it on parts that the model has not seen, and check the false rejects.

routing:
  confident_defect: reject
  # The share of good parts that you can afford to scrap: 0.01 is 1%.
  max_false_reject_rate: 0.01
