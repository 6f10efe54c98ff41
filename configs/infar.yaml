# InfAR: 12 actions, 50 thermal clips each, a folder per class. Not tried on the real download.
title: InfAR
dataset:
  layout: infar
  root: data/infar
  pattern: "{label}/**/{take}"  # add {actor} if the paths name the actors
  studio: {views: [thermal], thermal: true, actions: 6, actors: 6, takes: 2}  # for --data synthetic
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, rews, rews-no-weights, svm]
rews: {neighbours: 4, beta: 0.7, regularisation: 2, dimensions: 150, iterations: 7}
# random-split puts one person on both sides. The other is skipped where the actors are unknown.
protocols: [random-split, leave-one-actor-out]
random_split: {train: 30, test: 20, repeats: 5}  # clips per class
tasks: [single]
seed: 0
quoted:
  - {method: SVM, setting: &setting "InfAR, random split", value: "71.92", source: &paper the REWS paper}
  - {method: REWS, setting: *setting, value: "78.83", source: *paper}
  - {method: CDFAG, setting: *setting, value: "75.42", source: *paper}
  - {method: two-stream CNN, setting: *setting, value: "76.66", source: *paper}
  - {method: 3D CNN, setting: *setting, value: "77.50", source: *paper}
  - {method: TSTDDs, setting: *setting, value: "79.25", source: *paper}
