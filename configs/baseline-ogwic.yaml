# The organisers' OGWiC baseline: the cosine, with three cuts for each language.
name: baseline-ogwic
model:
  tasks: [ogwic]
  features: cosine
  adapters: none
  hidden: []
  solver: direct
trainer:
  # The fit is made over all pairs before the first step, so one step is enough.
  max_epochs: 1
  limit_train_batches: 1
