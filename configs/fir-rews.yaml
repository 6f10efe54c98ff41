# REWS and its SVM beside bridge on Nagoya FIR, all on the same vectors. REWS takes most of the time.
extends: fir.yaml
methods: [bridge, rews, svm]
