# The organisers' DisWiC baseline: one least-squares fit on [e1|e2].
name: baseline-diswic
model:
  tasks: [diswic]
  features: concatenated
  adapters: none
  hidden: []
  solver: direct
trainer:
  # The fit is made over all pairs before the first step, so one step is enough.
  max_epochs: 1
  limit_train_batches: 1
