title: "Table 2: IXMAS, multi-view, with the ablations"
extends: ixmas.yaml
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [multi-view]
