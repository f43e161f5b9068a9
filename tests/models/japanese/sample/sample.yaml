# The Japanese models on synthetic text. It runs in about a second, and its scores say nothing about the methods.
data:
  pairs: chat.tsv           # discosweep mine chat.jsonl --language ja
  vectors: ja.vec           # make japanese-vectors, with 8 dimensions
  treebank: trees.cabocha
  unlabelled: chat.jsonl
sweep:
  relation: all
  model: [bow, centroid, rae, rae+diff, rae+pool, rae+pool+diff, cut]
  seed: 1..3
