title: "Table 4: NUMA, multi-view, with the ablations"
extends: numa.yaml
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [multi-view]
