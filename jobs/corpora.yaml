# A network on word vectors against a bag-of-words SVM, in four languages; 80 jobs. See docs/several-corpora.md.
data: {vectors: none}       # `make data` fetches the corpora; only English has pretrained vectors
corpora:
  gdtb: {pairs: ../data/gdtb, vectors: ../data/google-news-44k.w2v, test_on: [gentle]}
  gentle: {pairs: ../data/disrpt/eng.pdtb.gentle}
  luna: {pairs: ../data/disrpt/ita.pdtb.luna, classes: auto}
  nldt: {pairs: ../data/disrpt/nld.rst.nldt, types: all, sense_column: label, classes: auto}
  sctb: {pairs: ../data/disrpt/spa.rst.sctb, types: all, sense_column: label, classes: auto}
sweep:
  relation: all
  model: [bow, word]
  seed: 1..10
compare: [[word, bow]]
keep_weights: best
