# The network of `fast`, on rated pairs. Start it from a finished model, with --init.
name: fast
model:
  network: LearnedMetric
  metric:
    rank: 32
  marker: false
  learning_rate: 6.0e-4
  schedule: linear
  warm_up: 15
data:
  encoder:
    name: FacebookAI/xlm-roberta-base
    revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    layers: [8, 9, 10]
    tuned: 7
    window: 40
    special_tokens: true
    target: form
    precision: fastest
  uses_per_lemma: 96
  batch_size: 12  # lemmas
  linked_uses: 9
trainer:
  max_epochs: 1
  gradient_clip_val: 1.0
  log_every_n_steps: 10
