# The log families. In each:
#   mnemonics    the names it goes by, the preferred one first
#   units        for each factor that converts to the family's unit, the units that need it
#   possible     values outside this range are missing
#   unstated     the units that a curve that states none may be in, the family's own first
#   usual        the range that tells those units apart; by default, `possible`
#   logarithmic  whether the input is the value's log10
GR:
  mnemonics: [GR, GRC, GR_EDTC, ECGR, HGR, GRD, GRS, GRR, GRGC, GRDE, GR1, GR2, GAM, GAMMA, GAMN,
              GAMMA_RAY, GR_ARC, SGR, HSGR, 自然伽马, 自然伽玛]
  units: {1: [gAPI, API, API-GR, GR-API, APIU, UAPI, AAPI, oAPI]}
  possible: [0, 2000]
  unstated: [gAPI]
DT:
  mnemonics: [DT, DTC, DTCO, AC, DTP, DT4P, DTL, DTLN, DTLF, DT24, DT35, DTCOMP, SONIC,
              声波时差]
  units: &slowness
    1: [us/ft, us/f, usec/ft, usec/f, uspf, usft, microsec/ft, mics/ft, мкс/фут]
    0.3048: [us/m, usec/m, uspm, usm, microsec/m, мкс/м]
  possible: [30, 240]
  unstated: [us/ft, us/m]
  usual: [42, 220]
DTS:
  mnemonics: [DTS, DTSM, DTSH, DT4S, ACS, DTSHEAR]
  units: *slowness
  possible: [50, 1000]
  unstated: [us/ft, us/m]
  usual: [72, 700]
NPHI:
  mnemonics: [NPHI, TNPH, NPOR, CNL, CNC, CNCF, CN, NEU, PHIN, NPHI_LS, NPLS, NPRL, CNLS, CNPOR,
              HNPO, HTNP, APLC, TNPL, SNP, NEUTRON, NEUTRON_POROSITY, 补偿中子]
  units: &porosity
    1: [v/v, m3/m3, ft3/ft3, cfcf, frac, fraction, dec, decp, decimal, vol/vol, cf/cf, cm3/cm3,
        ratio, fract, д.ед]
    0.01: ["%", pu, lpu, spu, dpu, percent, perc, pct, prct]
  possible: [-0.15, 1]
  unstated: [v/v, "%"]
RHOB:
  mnemonics: [RHOB, RHOZ, DEN, ZDEN, ZDNC, DENS, DENB, RHOM, RHO8, ROBB, BDCM, DENSITY,
              BULK_DENSITY, 补偿密度, 密度]
  units:
    1: [g/cm3, g/cc, g/c3, gm/cc, gr/cc, gcc, g/cm, t/m3, gr/cm3, gm/cm3, gcm3, g/ml, gm/c, sg, г/см3]
    0.001: [kg/m3, k/m3, kgm3, k/m, kg/m]
  possible: [0.9, 5.5]
  unstated: [g/cm3, kg/m3]
PE:
  mnemonics: [PE, PEF, PEFZ, PEF8, PEFL, PDPE]
  units: {1: [b/e, b/el, b/elec, barn, barns, barn/e, barns/e, barns/electron, b/electron, be]}
  possible: [0, 30]
  unstated: [b/e]
RDEP:
  mnemonics: [RDEP, RT, RD, RESD, RDEEP, ILD, LLD, RILD, RLLD, IDPH, HLLD, HDRS, RLA5, AT90, AF90,
              AHT90, AO90, RT90, M2R9, M2RX, DDLL, P40H, RES, RESISTIVITY, DEEP_RESISTIVITY,
              深侧向]
  <<: &resistivity
    units: {1: [ohm.m, ohm/m, ohm, ohms, ohmm2/m, omm, ohm.meter, ohm.metre, ом.м]}
    possible: [0.001, 1000000]
    unstated: [ohm.m]
    logarithmic: true
RMED:
  mnemonics: [RMED, RESM, ILM, RILM, IMPH, HMRS, RLA3, AT30, AF30, AHT30, AO30, RT30, M2R3,
              AT60, P28H, MEDIUM_RESISTIVITY]
  <<: *resistivity
RSHA:
  mnemonics: [RSHA, RESS, RS, RSHAL, LLS, RLLS, HLLS, SFLU, SFL, SFLA, LL8, RLL3, RLA1, AT10, AF10,
              AHT10, AO10, RT10, M2R1, DSLL, SN, P16H, SHALLOW_RESISTIVITY, 浅侧向]
  <<: *resistivity
RXO:
  mnemonics: [RXO, RX0, RXOZ, RXO8, MSFL, MCFL, MLL, RMLL, RMIC]
  <<: *resistivity
SP:
  mnemonics: [SP, SPC, SPR, SPONTANEOUS_POTENTIAL, 自然电位]
  units: {1: [mV, millivolts, мВ], 1000: [V]}
  possible: [-900, 900]
  unstated: [mV]
CALI:
  mnemonics: [CALI, CAL, HCAL, CALS, CALX, CAL1, CAL2, CLDC, CALIPER, 井径]
  units: {1: [in, inch, inches, ins], 0.3937007874: [cm], 0.03937007874: [mm], 39.37007874: [m]}
  possible: [1.5, 40]
  unstated: [in, mm]
DPHI:
  mnemonics: [DPHI, DPHZ, PHID, DPOR, DPHI_LS, DPLS, DPRL, DENSITY_POROSITY]
  units: *porosity
  possible: [-0.5, 1]
  unstated: [v/v, "%"]
PHIND:
  mnemonics: [PHIND]
  units: *porosity
  possible: [-0.5, 1]
  unstated: [v/v, "%"]
DeltaPHI:
  mnemonics: [DeltaPHI]
  units: *porosity
  possible: [-1, 1]
  unstated: [v/v, "%"]
POTA:
  mnemonics: [POTA, HFK, POTASSIUM]
  units: {1: ["%", percent, pct], 100: [v/v, frac, dec]}
  possible: [-1, 60]
  unstated: ["%"]
THOR:
  mnemonics: [THOR, HTHO, THORIUM]
  units: {1: [ppm]}
  possible: [-5, 500]
  unstated: [ppm]
URAN:
  mnemonics: [URAN, HURA, URANIUM]
  units: {1: [ppm]}
  possible: [-5, 500]
  unstated: [ppm]
