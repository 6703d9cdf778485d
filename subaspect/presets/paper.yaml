# bert-base-uncased and both papers' settings.
shard_rows: 128
encoder:
  model: google-bert/bert-base-uncased
  layer: 9
  threshold: 0.5
selector:
  kind: paper
  paper:
    hidden: 768
    layers: 2
    dropout: 0.2
    training: {epochs: 20, batch_size: 64, learning_rate: 0.0003, patience: 2}
