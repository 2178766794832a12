# The F3 benchmark of Alaudah et al. (2019): train on its block, score test1 and test2.
data:
  dataset: f3
  graph: f3
trainer:
  base_steps: 6000
