# The SEG 2016 contest: nine wells to train on, and 800 blind samples in two others.
data:
  dataset: kansas
  label: Facies
  curves: [GR, ILD_log10, DeltaPHI, PHIND, PE, NM_M, RELPOS, Formation]
  depth_unit: ft
