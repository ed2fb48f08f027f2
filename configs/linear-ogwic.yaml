# The Funzac paper's "XLM-R" for OGWiC: dropout and a linear head on [e1|e2].
name: linear-ogwic
model:
  tasks: [ogwic]
  features: concatenated
  adapters: none
  hidden: []
  dropout: 0.2
  learning_rate: 1.0e-4
  # Not in the paper, but chosen on dev: see docs/results.md.
  balanced: true
data:
  batch_size: 32
trainer:
  max_epochs: 10
