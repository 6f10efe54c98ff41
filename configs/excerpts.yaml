title: "MuHAVi: the first part of each clip, and the bandwidth c"
extends: muhavi.yaml
methods: [jsrda]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [multi-view]
sweeps:
  - dataset.excerpt: [0.25, 0.5, 0.75, 1]
  - jsrda.bandwidth: [1, 2, 4, 8, 16, 32, 64]
quoted:
  - method: JSRDA
    setting: MuHAVi multi-view, published protocol, first 1/4, 1/2, 3/4 and all
    value: 98.5 / 99.6 / 99.9 / 99.8
    source: Liu et al., further studies
