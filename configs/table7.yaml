title: "Table 7: MuHAVi, multi-view"
extends: muhavi.yaml
# The last protocol gives the paper's JSRDA_actor row.
protocols: [leave-one-actor-out, leave-one-class-out, leave-one-class-out-without-actor]
tasks: [multi-view]
