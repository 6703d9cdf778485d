# The shipped `news-fast` selector. The encoder gives the words their first vectors; the trained model does not need it.
encoder:
  model: sentence-transformers/all-MiniLM-L6-v2
selector:
  kind: set
  set:
    use_encoder: false
    word_width: 32
    width: 32
    rounds: 1
    training: {epochs: 1, batch_size: 16, learning_rate: 0.009}
labels:
  always: false
