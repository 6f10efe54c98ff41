title: "Table 6: MuHAVi, cross-view"
extends: muhavi.yaml
protocols: [leave-one-actor-out, leave-one-class-out]
tasks: [cross-view]
