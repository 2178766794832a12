# FORCE 2020: the contest's 98 training wells, and its 10 hidden wells to score on.
data:
  dataset: force
  label: FORCE_2020_LITHOFACIES_LITHOLOGY
