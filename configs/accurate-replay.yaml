# Stacks on `accurate`, as a third stage: rated pairs again, beside more sense-tagged text.
name: accurate-replay
seed_everything: 1  # for other words and pairs than the earlier stages drew
data:
  batch_size: 8  # lemmas
  objectives:
    - class_path: RatedPairs
    - class_path: TaggedSenses
      init_args:
        path: data/raw/sense-tagged
        words: 28
        held_out: 0.05
        scored: [data/sample]
