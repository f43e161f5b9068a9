# Does a recursive autoencoder help to classify the relation between two Japanese utterances? 70 jobs. `make japanese` runs it.
data:
  pairs: ../data/chat.tsv             # from `mine`, so the test pairs are pseudo-implicit
  vectors: ../data/chat.vec           # trained on the dialogues that have no pair
  treebank: ../data/wikipedia-trees
  unlabelled: ../data/chat            # for the autoencoder; dev and test dialogues are left out
sweep:
  relation: all
  # The paper's methods A to F, and the four boundary words alone
  model: [bow, centroid, rae, rae+diff, rae+pool, rae+pool+diff, cut]
  seed: 1..10
