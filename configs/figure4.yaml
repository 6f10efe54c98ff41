title: "Figure 4: JSRDA's settings on IXMAS"
extends: ixmas.yaml
methods: [jsrda]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: ["*->cam0"]  # from all other views
sweeps:
  - jsrda.noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  - jsrda.layers: [1, 2, 3, 4]
  - jsrda.atoms: [300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200]
  - jsrda.beta: [3.0517578125e-5, 1.220703125e-4, 4.8828125e-4, 0.001953125, 0.0078125, 0.03125, 0.125, 0.5, 2]  # 2^-15 to 2^1
  - jsrda.dimensions: [10, 20, 50, 100, 200, 400, 600, 800, 1000]
  - jsrda.iterations: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
