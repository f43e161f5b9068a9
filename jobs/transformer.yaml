# Does a fine-tuned RoBERTa beat the paper's models on GDTB, and do frames help it?
# See docs/transformer.md. 50 jobs, of which 20 need a GPU in practice.
data:
  pairs: ../data/gdtb
  vectors: ../data/google-news-44k.w2v
  framenet: ../data/framenet_v17
programs:
  transformer:
    settings: {pretrained_model: FacebookAI/roberta-base}
    resources: {gpus: 0.5}
sweep:
  relation: all
  model: [frame, word, word+frame, transformer, transformer+frame]
  seed: 1..10
compare:
  - [transformer, frame]
  - [transformer, word]
  - [transformer, word+frame]
  - [transformer+frame, transformer]
margin: 2%
