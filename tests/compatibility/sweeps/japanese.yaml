data:
  pairs: chat.tsv
  vectors: ja.vec
  treebank: trees.cabocha
  unlabelled: chat.jsonl
sweep:
  relation: all
  model: [bow, centroid, rae, rae+diff, rae+pool, rae+pool+diff, cut]
  seed: 1..2
keep_weights: best
