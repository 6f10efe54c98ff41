# Northwestern-UCLA's Kinect skeletons: 10 actions, 10 subjects, 3 cameras. In the public download, 95 of camera 3's
# sequences are copies of camera 2's. They are left out, so 369 sequences of 8 actions are tested.
title: NUMA skeletons
dataset:
  layout: numa-skeletons
  root: data/numa-skeletons
features: [skeleton]
methods: [bridge, rews, svm]
# The usual test, with the same people on both sides. leave-one-actor-out has pairs, and so can run jsrda too.
protocols: [unpaired]
tasks: [v01+v02->v03]
seed: 0
