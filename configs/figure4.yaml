title: "Figure 4: JSRDA's settings on IXMAS"
extends: ixmas.yaml
methods: [jsrda]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: ["*->cam0"]  # from all other views
sweeps:
  - jsrda.noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  - jsrda.layers: [1, 2, 3, 4]
  - jsrda.atoms: [300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200]
  - jsrda.beta: [3.052e-5, 1.221e-4, 4.883e-4, 0.001953, 0.007813, 0.03125, 0.125, 0.5, 2]  # 2^-15 to 2^1
  - jsrda.dimensions: [10, 20, 50, 100, 200, 400, 600, 800, 1000]
  - jsrda.iterations: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
