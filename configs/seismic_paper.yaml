# The recipe of the GAT-UKAN paper, on U-KAN's published widths. Give it after a data set's config.
data:
  validation: random
  augmentation: paper
  batch_size: 4
  resize: 512
model:
  layout: paper
  fusion: concat
  widths: [16, 32, 128, 160, 256]
  kan_rounds: 3
  sample_stride: 1
  trace_stride: 1
  trace_context: false
  optimizer: adam
  learning_rate: 0.0001
  loss: bce
  ordered_decoding: false
trainer:
  max_steps: null
  max_epochs: 50
