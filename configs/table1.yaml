title: "Table 1: IXMAS, cross-view"
extends: ixmas.yaml
methods: [bridge, jsrda, no-jsrda, source-only, through-pairs]
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [cross-view]
