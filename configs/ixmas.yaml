# IXMAS: 11 actions, 10 actors with 3 takes each, 5 cameras (cam4 looks down).
# Reads EPFL's cropped clips, or INRIA's frames with their label files.
title: IXMAS
dataset:
  layout: ixmas
  root: data/ixmas
  # The paper's subset: no `point`, and neither pao nor srikumar. null keeps everything.
  classes: [check-watch, cross-arms, scratch-head, sit-down, get-up, turn-around, walk, wave, punch, kick, pick-up]
  actors: [alba, amel, andreas, chiara, clare, daniel, florian, hedlena, julien, nicolas]
  studio: {views: [cam0, cam1, cam2, cam3, cam4], actions: 5, actors: 4, takes: 1}  # for --data synthetic
trajectories: {camera: auto}  # auto, fixed or moving
methods: [bridge, jsrda, no-sfl, no-tdl, no-da, no-jsrda, source-only, through-pairs]
jsrda: {beta: 0.1, dimensions: 1000, iterations: 2}  # also serves the four ablations
# The last one is the published protocol. It leaks, so it always runs beside its noise control.
protocols: [leave-one-actor-out, unseen-action, leave-one-class-out]
tasks: [cross-view, multi-view]
seed: 0
quoted:
  - {method: JSRDA, setting: "IXMAS, published protocol", value: above 99, source: &paper "Liu et al., 2019"}
  - {method: without JSRDA, setting: "IXMAS, published protocol", value: under 20, source: *paper}
