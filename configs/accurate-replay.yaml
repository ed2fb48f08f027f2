# The trial of the target's own form in `accurate`: what `fast-senses` is to `fast`. It scores below
# the shipped model. It stacks on the preset `accurate`; start it with `--init accurate`.
name: accurate-replay
seed_everything: 1  # for other words and pairs than the earlier stages drew
model:
  marker: false
data:
  encoder:
    target: form
    window: 64
  batch_size: 8  # lemmas
  objectives:
    - class_path: RatedPairs
    - class_path: TaggedSenses
      init_args:
        path: data/raw/sense-tagged
        words: 28
        held_out: 0.05
        scored: [data/sample]
trainer:
  limit_train_batches: 130
