# Nagoya FIR with sitting, lying and standing kept apart.
title: Nagoya FIR, 7 classes
extends: fir.yaml
dataset:
  name: fir7
  rename: {sit: null, lie: null, stand: null}
quoted: []
