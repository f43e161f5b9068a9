data:
  pairs: synthetic-pairs.tsv
  vectors: synthetic-vectors.txt
  framenet: synthetic-framenet
sweep:
  relation: all
  model: [frame, word+frame]
  seed: 1..2
  word_dim: 6
  frame_dim: 4
  hidden: 5
  attention: 3
  max_epochs: 3
  transe_epochs: 10
  rate: 0.02
folds: 3
keep_weights: best
