# The papers' own figures, on their own data, to print beside ours.
gat-ukan scores:  # Table 1: PA, MCA, mIoU, FWIoU
  U-Net: [0.868, 0.799, 0.659, 0.773]
  U-KAN (no graph): [0.880, 0.808, 0.664, 0.806]
  The paper's fusion: [0.897, 0.824, 0.706, 0.826]
gat-ukan classes:  # Table 2
  U-Net: [0.980, 0.877, 0.950, 0.885, 0.546, 0.556]
  U-KAN (no graph): [0.986, 0.884, 0.973, 0.886, 0.549, 0.577]
  The paper's fusion: [0.988, 0.899, 0.976, 0.889, 0.643, 0.578]
giat kansas:  # Table I: accuracy, precision, recall, Kappa
  BiLSTM: [0.793, 0.781, 0.789, 0.73]
  ResGAT: [0.817, 0.805, 0.813, 0.75]
  Transformer: [0.838, 0.826, 0.834, 0.78]
  ReFormer: [0.862, 0.850, 0.858, 0.81]
  DRSN-GAF: [0.908, 0.896, 0.904, 0.87]
  GIAT: [0.947, 0.935, 0.943, 0.92]
giat daqing:
  BiLSTM: [0.768, 0.756, 0.764, 0.70]
  ResGAT: [0.791, 0.779, 0.787, 0.72]
  Transformer: [0.815, 0.803, 0.811, 0.75]
  ReFormer: [0.841, 0.829, 0.837, 0.78]
  DRSN-GAF: [0.889, 0.877, 0.885, 0.85]
  GIAT: [0.954, 0.942, 0.950, 0.94]
giat kansas noise:  # Its second table: PCC, SSIM
  Transformer: [0.58, 0.36]
  ReFormer: [0.71, 0.76]
  DRSN-GAF: [0.39, 0.46]
  GIAT: [0.85, 0.82]
giat daqing noise:
  Transformer: [0.54, 0.59]
  ReFormer: [0.67, 0.72]
  DRSN-GAF: [0.36, 0.43]
  GIAT: [0.88, 0.85]
