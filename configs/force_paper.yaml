# The GIAT paper's five curves (PE, GR, AC, CNL, DEN). FORCE stands in for its private Daqing wells.
data:
  curves: [PE, GR, DT, NPHI, RHOB]
