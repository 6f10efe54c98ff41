title: "Table 3: NUMA, cross-view"
extends: numa.yaml
methods: [bridge, jsrda, no-jsrda, source-only, through-pairs]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [cross-view]
