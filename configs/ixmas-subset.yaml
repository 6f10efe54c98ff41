# The 360-clip subset of IXMAS (see results/README.md), with trajectories and the pretrained network fused.
title: IXMAS subset
extends: ixmas.yaml
dataset: {name: ixmas-subset, classes: null}
features: [trajectories, network]  # network needs the extra of that name, and downloads its weights once
methods: [bridge, jsrda, rews, svm]
# Set here, these serve all methods alike.
encoder: [fisher, llc]
fisher: {gaussians: 64, pca_share: 0.25, mirror: 0.5, balance: 0.5}
llc: {words: 2000}
protocols: [leave-one-actor-out]
tasks: [cam0->cam1, cam1->cam0, cam2->cam3, cam3->cam2]  # the others have few pairs
quoted: []
