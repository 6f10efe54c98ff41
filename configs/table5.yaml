title: "Table 5: WVU, cross-view"
extends: wvu.yaml
protocols: [leave-one-actor-out, random-split, leave-one-class-out]
tasks: [cross-view]
