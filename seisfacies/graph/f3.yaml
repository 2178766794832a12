# The Netherlands F3 block, with the six classes of Alaudah et al. (2019).
# Model-written. Ages, rocks and settings follow TNO's Stratigraphic Nomenclature of the
# Netherlands; seismic character and structures are a model's reading of F3 sections.
# A unit can be absent, so the order is "younger than", not "directly overlies".
entities:
  Upper North Sea:
    type: facies
    label: 0
    relations:
      younger_than: Middle North Sea
      has_age: Miocene to Holocene
      made_of: [clay, sand]
      deposited_in: [shallow marine, fluvial]
      has_amplitude: moderate amplitude
      has_continuity: continuous
      has_configuration: parallel
  Middle North Sea:
    type: facies
    label: 1
    relations:
      younger_than: Lower North Sea
      has_age: Priabonian to Chattian
      made_of: [sand, silt, clay]
      deposited_in: marine
      has_amplitude: high amplitude
      has_continuity: discontinuous
      deformed_by: polygonal faults
  Lower North Sea:
    type: facies
    label: 2
    relations:
      younger_than: Rijnland and Chalk
      has_age: Selandian to Bartonian
      made_of: [sand, sandstone, clay]
      deposited_in: marine
      has_amplitude: low amplitude
      has_configuration: parallel
      deformed_by: polygonal faults
  Rijnland and Chalk:
    type: facies
    label: 3
    relations:
      younger_than: Scruff
      has_age: Cretaceous to Danian
      made_of: [claystone, marl, limestone]
      deposited_in: [coastal, open marine]
      has_amplitude: high amplitude
      has_continuity: continuous
      deformed_by: salt dome
  Scruff:
    type: facies
    label: 4
    relations:
      younger_than: Zechstein
      has_age: Oxfordian to Berriasian
      made_of: [bituminous claystone, glauconitic sandstone]
      deposited_in: [lagoon, outer shelf]
      has_amplitude: moderate amplitude
      has_configuration: parallel
      deformed_by: [fault blocks, salt dome]
  Zechstein:
    type: facies
    label: 5
    relations:
      has_age: Late Permian
      made_of: [salt, anhydrite, carbonate]
      deposited_in: evaporite basin
      has_amplitude: low amplitude
      has_continuity: discontinuous
      has_configuration: chaotic

  Miocene to Holocene: {type: age, relations: {part_of: Cenozoic}}
  Priabonian to Chattian: {type: age, relations: {part_of: Cenozoic}}
  Selandian to Bartonian: {type: age, relations: {part_of: Cenozoic}}
  Cretaceous to Danian: {type: age, relations: {part_of: [Mesozoic, Cenozoic]}}
  Oxfordian to Berriasian: {type: age, relations: {part_of: Mesozoic}}
  Late Permian: {type: age, relations: {part_of: Palaeozoic}}
  Cenozoic: {type: era}
  Mesozoic: {type: era}
  Palaeozoic: {type: era}

  clay: {type: lithology, attributes: [fine, loose], relations: {kind_of: siliciclastic}}
  silt: {type: lithology, attributes: [fine, loose], relations: {kind_of: siliciclastic}}
  sand: {type: lithology, attributes: [coarse, loose], relations: {kind_of: siliciclastic}}
  claystone: {type: lithology, attributes: [fine], relations: {kind_of: siliciclastic}}
  sandstone: {type: lithology, attributes: [coarse], relations: {kind_of: siliciclastic}}
  bituminous claystone: {type: lithology, attributes: [fine], relations: {kind_of: claystone}}
  glauconitic sandstone: {type: lithology, attributes: [coarse], relations: {kind_of: sandstone}}
  marl: {type: lithology, attributes: [fine], relations: {kind_of: [carbonate, siliciclastic]}}
  limestone: {type: lithology, attributes: [fast], relations: {kind_of: carbonate}}
  anhydrite: {type: lithology, attributes: [fast], relations: {kind_of: evaporite}}
  salt: {type: lithology, attributes: [fast], relations: {kind_of: evaporite, forms: salt dome}}
  siliciclastic: {type: rock family}
  carbonate: {type: rock family}
  evaporite: {type: rock family}

  fluvial: {type: setting, relations: {grades_into: coastal}}
  coastal: {type: setting, relations: {grades_into: [lagoon, shallow marine]}}
  lagoon: {type: setting, attributes: [restricted]}
  shallow marine: {type: setting, relations: {kind_of: marine, grades_into: outer shelf}}
  outer shelf: {type: setting, relations: {kind_of: marine, grades_into: open marine}}
  open marine: {type: setting, relations: {kind_of: marine}}
  marine: {type: setting}
  evaporite basin: {type: setting, attributes: [restricted]}

  high amplitude: {type: seismic character}
  moderate amplitude: {type: seismic character}
  low amplitude: {type: seismic character}
  continuous: {type: seismic character}
  discontinuous: {type: seismic character}
  parallel: {type: seismic character}
  chaotic: {type: seismic character}

  polygonal faults: {type: structure}
  fault blocks: {type: structure}
  salt dome: {type: structure}
