# The Funzac paper's "XLM-R + Adapter" for OGWiC: twin adapters and two hidden layers on f_a.
name: adapter-ogwic
model:
  tasks: [ogwic]
  features: enriched
  adapters: separate
  bottleneck: 64  # the paper gives no size
  hidden: [512, 256]
  dropout: 0.2
  learning_rate: 1.0e-4
  # Not in the paper, but chosen on dev: see docs/results.md.
  balanced: true
  standardise: true
data:
  batch_size: 32
trainer:
  max_epochs: 10
