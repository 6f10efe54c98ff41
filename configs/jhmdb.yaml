# JHMDB: 928 clips of 21 actions from films and the web. The figure is the mean over its 3 official splits.
title: JHMDB
dataset:
  layout: jhmdb
  root: data/jhmdb
  studio: {views: [cam0], overhead: false, actions: 5, actors: 6}  # for --data synthetic
features: [trajectories, network]  # network needs the extra of that name, and downloads its weights once
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, rews, svm]
# bridge's encoder, for all methods alike
encoder: fisher
fisher: {gaussians: 64, pca_share: 0.25, mirror: 0.5, balance: 0.5}
protocols: [fixed-split]
# fixed_split: {only: [split1]} runs one split
tasks: [single]
seed: 0
