# The GIAT paper's recipe. Give it after a data set's config.
data:
  folds: 1
  window: 32
  context: false
  augmentation: false
model:
  trees: 0
  optimizer: adam
  learning_rate: 1.0e-4
  early_stopping: true
trainer:
  max_steps: 4000
