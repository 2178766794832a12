# The Parihaka survey, New Zealand, with the six classes that Chevron labelled.
# Model-written, from the facies descriptions of the Seismic Facies Identification Challenge.
# These facies repeat down a trace, so no age order applies.
entities:
  Basement or other:
    type: facies
    label: 1
    relations:
      made_of: volcanics
      has_amplitude: low amplitude
      has_continuity: discontinuous
  Slope mudstone A:
    type: facies
    label: 2
    relations:
      made_of: claystone
      deposited_in: slope
      has_amplitude: low amplitude
      has_continuity: continuous
      bounded_by: high amplitude
  Mass-transport deposit:
    type: facies
    label: 3
    relations:
      deposited_in: slope
      has_amplitude: low amplitude
      has_configuration: [chaotic, parallel]
  Slope mudstone B:
    type: facies
    label: 4
    relations:
      made_of: claystone
      deposited_in: slope
      has_amplitude: high amplitude
      has_configuration: parallel
      bounded_by: scour
  Slope valley:
    type: facies
    label: 5
    attributes: [low relief]
    relations:
      deposited_in: slope
      has_amplitude: high amplitude
      has_configuration: incised
  Submarine canyon system:
    type: facies
    label: 6
    attributes: [high relief]
    relations:
      deposited_in: slope
      has_configuration: incised
      bounded_by: scour

  claystone: {type: lithology, attributes: [fine], relations: {kind_of: siliciclastic}}
  volcanics: {type: lithology, attributes: [fast]}
  siliciclastic: {type: rock family}
  slope: {type: setting, relations: {kind_of: marine}}
  marine: {type: setting}
  high amplitude: {type: seismic character}
  low amplitude: {type: seismic character}
  continuous: {type: seismic character}
  discontinuous: {type: seismic character}
  parallel: {type: seismic character}
  chaotic: {type: seismic character}
  incised: {type: seismic character}
  scour: {type: structure}
