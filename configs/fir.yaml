# Nagoya's far-infrared dataset: 2,520 actions by 9 people under a 16x16 ceiling sensor, in the 5 published classes.
title: Nagoya FIR, 5 classes
dataset:
  layout: fir
  root: data/fir
  rename:  # old: new
    walk1: walk
    walk2: walk
    falling1: falling
    falling2: falling
    sit: no-action
    lie: no-action
    stand: no-action
  studio: {views: [ceiling], thermal: true, width: 48, height: 48, actions: 5, actors: 4}  # for --data synthetic
features: [heat]
methods: [bridge]  # fir-rews.yaml adds REWS and its SVM
protocols: [leave-one-actor-out]
tasks: [single]
seed: 0
quoted:
  - {method: CNN-LSTM, setting: "Nagoya FIR, 5 classes, actor out", value: "96.98", source: Morawski and Lie}
