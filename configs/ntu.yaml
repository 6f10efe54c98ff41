# NTU RGB+D's colour videos: 60 actions, 40 people, 3 cameras; or NTU RGB+D 120's. Not tried on the real download.
title: NTU RGB+D
dataset:
  layout: ntu
  root: data/ntu
  studio: {views: [c001, c002, c003], overhead: false, actions: 5, actors: 6}  # for --data synthetic
features: [trajectories, network]  # network needs the extra of that name, and downloads its weights once
trajectories: {camera: fixed}  # auto, fixed or moving
methods: [bridge, rews, svm]
protocols: [fixed-split]
fixed_split: {only: [cross-subject]}  # or cross-view; in NTU 120, cross-setup. Each is a figure of its own
tasks: [single]
seed: 0
