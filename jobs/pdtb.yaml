# The set-up of Li and Kato's frames-and-words paper, for holders of a PDTB 2.0 licence. docs/data.md has the steps.
# The paper made one run of each model; the ten seeds are what the tests need. Unspecified settings use the defaults.
data:
  pairs: ../data/pdtb2.csv                    # or a directory of .pipe files
  types: implicit
  sections: ji                                # train 2-20, dev 0-1, test 21-22: 12,632, 1,183 and 1,046 pairs
  frames: ../data/pdtb2.semafor.json          # SEMAFOR's, as in the paper; delete this line for the built-in tagger
  vectors: ../data/word2vec-google-news-300.gz # `make data-paper` fetches this and FrameNet
  framenet: ../data/framenet_v17
sweep:
  relation: [Comparison, Contingency, Expansion, Temporal]
  model: [frame, word, word+frame]
  frame_dim: 50
  tune_words: true
  patience: 10
  seed: 1..10
