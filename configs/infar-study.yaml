title: "InfAR: SVM against REWS, and REWS's settings"
extends: infar.yaml
sweeps:
  - rews.neighbours: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  - rews.beta: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  - rews.regularisation: [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]
  - rews.dimensions: [50, 100, 150, 200, 250, 300]
  - rews.iterations: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
