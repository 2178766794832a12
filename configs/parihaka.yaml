# Parihaka: train on every 20th line of the first 75% of the inlines, and score the last 20%.
data:
  dataset: parihaka
  axes: sample,inline,crossline
  graph: parihaka
  line_step: 20
