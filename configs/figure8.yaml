title: "Figure 8: JSRDA's settings on WVU"
extends: wvu.yaml
methods: [jsrda]
protocols: [leave-one-actor-out, random-split, leave-one-class-out]
tasks: [cam0->cam1]
sweeps:
  - jsrda.beta: [3.052e-5, 1.221e-4, 4.883e-4, 0.001953, 0.007813, 0.03125, 0.125, 0.5, 2]  # 2^-15 to 2^1
  - jsrda.dimensions: [10, 20, 50, 100, 200, 400, 600, 800, 1000]
  - jsrda.iterations: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
