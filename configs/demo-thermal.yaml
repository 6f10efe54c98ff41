# `jsrda demo --thermal`: one thermal camera in the synthetic studio, with passers-by and occlusion.
title: Thermal demo
dataset:
  layout: synthetic
  name: synthetic-thermal
  studio: {views: [thermal], thermal: true, actions: 8, actors: 10, takes: 2}
methods: [bridge, rews, rews-no-weights, svm]
protocols: [random-split, leave-one-actor-out]
random_split: {train: 12, test: 8, repeats: 5}
tasks: [single]
llc: {words: 1000}  # the studio is small
