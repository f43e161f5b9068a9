# How much do the boundary words leak when sentences are also split at ので and けど? `make japanese-clauses` runs it.
data:
  pairs: ../data/chat-clauses.tsv
sweep:
  relation: all
  model: [cut, bow]
  seed: 1..10
