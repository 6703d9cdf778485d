# The settings that trained the shipped denoiser, on CNN/Daily Mail.
noise:
  copies: 1
  # Repeats are found by counting, so it is the extra sentences that the network needs to see.
  weights: {repeat: 1, replace: 1, extra: 3}
denoiser:
  kind: editor
  editor: {width: 64}
labels:
  always: false
selector:
  set: {use_encoder: false}
