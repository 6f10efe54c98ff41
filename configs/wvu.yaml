# WVU multi-view: 12 actions, 65 takes each, 8 cameras. Not tried on the real download: edit the pattern to fit it.
title: WVU
dataset:
  layout: wvu
  root: data/wvu
  pattern: "{label}/{take}/{view}"  # add {actor} if the paths name the actors
  # For --data synthetic.
  studio: {views: [cam0, cam1, cam2, cam3, cam4, cam5, cam6, cam7], overhead: false, actions: 4, actors: 3, takes: 1}
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, jsrda, no-jsrda, source-only, through-pairs]
jsrda: {beta: 1, dimensions: 1000, iterations: 5}  # also serves the ablations
# The two that hold actors out are skipped where the actors are unknown; random-split then stands in.
# The last one is the published protocol. It leaks, so it always runs beside its noise control.
protocols: [leave-one-actor-out, unseen-action, random-split, leave-one-class-out]
tasks: [cross-view]
seed: 0
