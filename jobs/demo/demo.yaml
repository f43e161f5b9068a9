# A complete study on SYNTHETIC data: its words and frames are generated, so the results do not apply to real text.
# By construction, frames predict Temporal and are noise on Contingency, so they should help only on Temporal.
data:
  pairs: synthetic-pairs.tsv
  vectors: synthetic-vectors.txt
  framenet: synthetic-framenet
sweep:
  relation: [Temporal, Contingency]
  model: [frame, word, word+frame]
  frame_dim: [8, 16]
  seed: 1..10
  hidden: 32
  attention: 16
  rate: 0.005
margin: 5%
