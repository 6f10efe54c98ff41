# `jsrda demo --adapt`: a model of cam0 is carried to cam1, which looks down.
title: Demo of a new camera
dataset:
  layout: synthetic
  studio: {views: [cam0, cam1], actions: 6, actors: 8, takes: 2}
methods: [bridge]
protocols: [leave-one-actor-out]
tasks: [single]
