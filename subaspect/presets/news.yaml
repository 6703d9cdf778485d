# The shipped `news` selector. The encoder gives the words their first vectors; the trained model does not need it.
encoder:
  model: sentence-transformers/all-MiniLM-L6-v2
selector:
  kind: set
  set:
    use_encoder: false
    word_width: 48
    width: 48
    rounds: 2
    training: {epochs: 2, batch_size: 16, learning_rate: 0.007}
labels:
  always: false
