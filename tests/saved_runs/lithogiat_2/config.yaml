seed_everything: 0
from_run: null
data:
  label: rock
  labels: null
  unlabelled: null
  tops: null
  well_heads: null
  curves: null
  mnemonics: null
  depth_column: null
  depth_unit: null
  labels_unit: null
  labels_shift: 0.0
  encoding: null
  wells: null
  dataset: null
  test_wells: null
  folds: 1
  window: 32
  batch_size: 40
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
  precision: 32-true
  enable_progress_bar: false
  max_steps: 40
  max_epochs: null
