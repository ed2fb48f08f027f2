# The second stage of `fast`: sense-tagged text beside a few rated pairs, in the target's own form.
# It stacks on the preset `fast`. Start it from the first stage, with --init.
name: fast-senses
model:
  learning_rate: 4.0e-4
data:
  batch_size: 4  # lemmas
  objectives:
    - class_path: RatedPairs
    - class_path: TaggedSenses
      init_args:
        path: data/raw/sense-tagged
        words: 14
        held_out: 0.05
        scored: [data/sample]
trainer:
  limit_train_batches: 200
