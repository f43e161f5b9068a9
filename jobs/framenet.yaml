# Do FrameNet frames add anything to word vectors? Implicit relations of GDTB; 280 jobs. `make study` runs it.
data:                       # `make data` fetches these
  pairs: ../data/gdtb       # it has no frames, so the built-in tagger finds them
  vectors: ../data/google-news-44k.w2v
  framenet: ../data/framenet_v17
sweep:
  relation: [Comparison, Contingency, Expansion, Temporal]
  model: [frame, word, word+frame]
  frame_dim: [25, 50, 100]
  seed: 1..10
  max_epochs: 100
