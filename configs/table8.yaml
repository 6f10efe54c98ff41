title: "Table 8: IXMAS, descriptors and codebook sizes"
extends: ixmas.yaml
methods: [jsrda]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: ["*->cam4"]  # from all other views
sweeps:
  - descriptors:
      [[shape], [hog], [hof], [mbhx], [mbhy], [hog, hof], [mbhx, mbhy], [hog, hof, mbhx, mbhy],
       [shape, hog, hof, mbhx, mbhy]]
    llc.words: [1000, 2000, 4000]
