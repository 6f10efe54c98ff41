# The usual check of JGSA: SURF features of four image domains, prepared by scripts/prepare_office_caltech.py.
title: Office+Caltech
dataset: {layout: features, root: data/office-caltech.npz}
methods: [jgsa]
protocols: [unpaired]
tasks: [cross-view]
quoted:
  - {method: JGSA, setting: mean of the 12 pairs, value: "50.0", source: as listed in jindongwang/transferlearning}
