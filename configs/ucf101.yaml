# UCF101: 13,320 clips of 101 actions, with 3 official splits. Not tried on the real download.
title: UCF101
dataset:
  layout: ucf101
  root: data/ucf101
  studio: {views: [cam0], overhead: false, actions: 5, actors: 6}  # for --data synthetic
features: [trajectories, network]  # network needs the extra of that name, and downloads its weights once
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, rews, svm]
protocols: [fixed-split]
# fixed_split: {only: [split1]} runs one split
tasks: [single]
seed: 0
