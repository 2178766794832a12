seed_everything: 0
from_run: null
data:
  label: rock
  labels: null
  curves: null
  mnemonics: null
  depth_unit: null
  labels_unit: null
  labels_shift: 0.0
  wells: null
  dataset: null
  test_wells: null
  folds: 1
  window: 32
  batch_size: 16
  context: null
  augmentation: true
model:
  network: giat
  members: 1
  optimizer: adamw
  learning_rate: 0.004
  early_stopping: false
trainer:
  accelerator: auto
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: auto
  enable_progress_bar: false
  max_steps: 20
  max_epochs: null
