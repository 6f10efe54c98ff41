# Northwestern-UCLA Multiview Action 3D: 10 actions, 10 subjects, 3 cameras. Reads its videos or its frames.
title: NUMA
dataset:
  layout: numa
  root: data/numa
  studio: {views: [v01, v02, v03], overhead: false, actions: 5, actors: 4, takes: 1}  # for --data synthetic
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, jsrda, no-sfl, no-tdl, no-da, no-jsrda, source-only, through-pairs]
jsrda: {beta: 0.1, dimensions: 1000, iterations: 1}  # also serves the four ablations
# The last one is the published protocol. It leaks, so it always runs beside its noise control.
protocols: [leave-one-actor-out, unseen-action, leave-one-class-out]
tasks: [cross-view, multi-view]
seed: 0
quoted:
  - {method: JSRDA, setting: "NUMA, published protocol", value: above 99, source: &paper "Liu et al., 2019"}
  - {method: without JSRDA, setting: "NUMA, published protocol", value: under 20, source: *paper}
