# A third stage for `accurate`, which the shipped model has not had: what `fast-senses` is to `fast`.
# It stacks on the preset `accurate`. Start it from the shipped model, with --init.
name: accurate-replay
seed_everything: 1  # for other words and pairs than the earlier stages drew
model:
  marker: false
data:
  encoder:
    target: form
  batch_size: 8  # lemmas
  objectives:
    - class_path: RatedPairs
    - class_path: TaggedSenses
      init_args:
        path: data/raw/sense-tagged
        words: 28
        held_out: 0.05
        scored: [data/sample]
