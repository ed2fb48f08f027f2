# The recipe of the shipped model `accurate`: a learned metric on XLM-R large, for both tasks.
name: accurate
model:
  metric:
    members: 6
    rank: 16
  learning_rate: 1.5e-3
  schedule: linear
data:
  encoder:
    name: FacebookAI/xlm-roberta-large
    revision: c23d21b0620b635a76227c604d44e43a9f0ee389
    layers: [16, 17, 18]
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
