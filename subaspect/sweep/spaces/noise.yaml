# How much noise the denoiser is trained on, and of which kinds. It is scored on LexRank's four best sentences.
search: optuna
trials: 12
rungs: 2
system: lexrank+refined
settings:
  sentences: 4
  noise.kind: mixture
space:
  noise.distribution: [[0.6, 0.4], [0.15, 0.85], [0.15, 0.45, 0.4]]
  noise.weights.repeat: {low: 0.1, high: 3, log: true}
  noise.weights.replace: {low: 0.1, high: 3, log: true}
  noise.weights.extra: {low: 0.1, high: 3, log: true}
