# `jsrda demo`: three synchronised cameras in the synthetic studio; cam2 looks down.
title: Demo
dataset:
  layout: synthetic
  studio: {views: [cam0, cam1, cam2], actions: 6, actors: 5, takes: 2}
methods: [bridge, jsrda, no-jsrda, source-only, through-pairs]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [cross-view, multi-view]
llc: {words: 500}  # the studio is small
