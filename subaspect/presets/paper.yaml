# bert-base-uncased and both papers' settings. `selector.paper.subset_inputs: false` gives the selector as published.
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
noise:
  kind: mixture
denoiser:
  # The editor is the denoiser unless `kind` is set to seq2seq, which at this size needs a GPU.
  seq2seq:
    vocabulary: 50000
    embedding: 512
    hidden: 1000
    copying: false
    input_feeding: true
    joined: 0
    dropout: 0.1
    beam: 5
    training: {epochs: 30, batch_size: 64, learning_rate: 0.001, decay: false, clip: 5, patience: 3}
