#seed=1,3..5
data:
  pairs: {train: a.tsv, test: b.tsv}
  vectors: [a.bin, b/a.bin]
  types: [implicit, entrel]
sweep:
  relation: [Temporal, all]
  model: &models [word, Frame+word]
  rate: {log_uniform: [1e-4, 0.01]}
  hidden: {integer: [2, 9]}
  tune_words: [yes, false]
  folds: 3
search: {budget: 4, racing: true}
by: [tune_words]
compare:
  - *models
  - "word:hidden=3 vs chance"
margin: 2%
keep_weights: best
