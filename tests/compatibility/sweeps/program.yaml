data:
  pairs: synthetic-pairs.tsv
programs:
  seeded:
    command: [awk, -v, "seed={seed}", -v, "step={step}", -v, "out={out}", -f, model.awk, "{dev}", "{test}"]
  fixed:
    command: [awk, -v, "seed=0", -v, "step=5", -v, "out={out}", -f, model.awk, "{dev}", "{test}"]
    deterministic: true
sweep:
  relation: Contingency
  model: [seeded, fixed]
  step: [3, 7]
  seed: 1..3
