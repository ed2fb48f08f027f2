# The recipe of the shipped model `fast`: a learned metric on XLM-R base, for both tasks.
name: fast
model:
  metric:
    members: 5
    rank: 16
  learning_rate: 1.5e-3
  schedule: linear
data:
  encoder:
    name: FacebookAI/xlm-roberta-base
    revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    layers: [10, 11, 12]
    tuned: 4
    window: 40
    special_tokens: true
    target: lemma
    precision: fastest
  uses_per_lemma: 96
  batch_size: 16  # lemmas
  linked_uses: 12
trainer:
  max_epochs: 2
  check_val_every_n_epoch: 2
  gradient_clip_val: 1.0
  log_every_n_steps: 10
