# The first stage of `fast`: XLM-R base learns a large model's similarities on unlabelled uses.
# The rated pairs of data.path serve only to cut and score it.
name: fast-distilled
model:
  network: LearnedMetric
  metric:
    rank: 32
  learning_rate: 1.0e-3
  schedule: linear
  warm_up: 15
  final_rate: 0.1
data:
  encoder:
    name: FacebookAI/xlm-roberta-base
    revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
    layers: [8, 9, 10]
    tuned: 7
    window: 40
    special_tokens: true
    target: lemma
    precision: fastest
  uses_per_lemma: 16
  batch_size: 7  # words
  objectives:
    - class_path: Teacher
      init_args:
        path: data/raw/unlabelled.tsv
        model: accurate
trainer:
  max_epochs: 1
  gradient_clip_val: 1.0
  log_every_n_steps: 10
