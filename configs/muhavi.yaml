# MuHAVi: 17 actions, 7 actors, 8 cameras, as folders of frames.
title: MuHAVi
dataset:
  layout: muhavi
  root: data/muhavi
  views: [cam1, cam3, cam4, cam6]  # the paper's four; null keeps all eight
  # For --data synthetic. Long enough that a quarter of a clip still has 16 frames.
  studio: {views: [cam1, cam3, cam4, cam6], overhead: false, actions: 4, actors: 4, takes: 1, frames: 90}
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, jsrda, no-jsrda, source-only, through-pairs]
jsrda: {beta: 0.1, dimensions: 1000, iterations: 2}  # also serves the ablations
# The last one is the published protocol. It leaks, so it always runs beside its noise control.
protocols: [leave-one-actor-out, unseen-action, leave-one-class-out]
tasks: [cross-view, multi-view]
seed: 0
quoted:
  - method: JSRDA
    setting: MuHAVi multi-view, published protocol, cam1 / cam3 / cam4 / cam6
    value: 99.7 / 100 / 99.8 / 100 (mean 99.8)
    source: &paper Liu et al., 2019
  - method: JSRDA_actor
    setting: the same, with each actor removed
    value: 99.8 / 99.8 / 99.5 / 99.9 (mean 99.7)
    source: *paper
