# HMDB51: 6,766 clips of 51 actions, with 3 official splits. Not tried on the real download.
title: HMDB51
dataset:
  layout: hmdb51
  root: data/hmdb51
  studio: {views: [cam0], overhead: false, actions: 5, actors: 6}  # for --data synthetic
features: [trajectories, network]  # network needs the extra of that name, and downloads its weights once
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, rews, svm]
protocols: [fixed-split]
# fixed_split: {only: [split1]} runs one split
tasks: [single]
seed: 0
