data:
  pairs: synthetic-pairs.tsv
  vectors: synthetic-vectors.txt
sweep:
  relation: Contingency
  model: word
  seed: 1..3
  hidden: 5
  max_epochs: 3
  rate: 0.02
keep_weights: best
