data:
  pairs: synthetic-pairs.tsv
  vectors: synthetic-vectors.txt
  framenet: synthetic-framenet
  features: {lengths: lengths.npy}
sweep:
  relation: Temporal
  model: [frame, word, word+frame, lengths, lengths+frame]
  seed: 1..5
  frame_dim: 4
  hidden: 5
  attention: 3
  max_epochs: 4
  transe_epochs: 10
  rate: 0.02
keep_weights: best
margin: 5%
