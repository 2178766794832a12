# Curves that describe the hole, and are no inputs. families.yaml explains the fields.
BS:
  mnemonics: [BS, BIT, BITS, BITSIZE, BSZ]
  units: {1: [in, inch, inches, ins], 0.3937007874: [cm], 0.03937007874: [mm], 39.37007874: [m]}
  possible: [1.5, 40]
  unstated: [in, mm]
DRHO:
  mnemonics: [DRHO, HDRA, ZCOR, DCOR, CORR, DRH]
  units: {1: [g/cm3, g/cc, g/c3, gm/cc, gr/cc, gcc, g/cm], 0.001: [kg/m3, k/m3, kgm3]}
  possible: [-2, 2]
  unstated: [g/cm3, kg/m3]
X:
  mnemonics: [X, X_LOC, XCOORD, X_COORDINATE, XWELL, EASTING, UTM_X, UTME]
  units: {}
Y:
  mnemonics: [Y, Y_LOC, YCOORD, Y_COORDINATE, YWELL, NORTHING, UTM_Y, UTMN]
  units: {}
