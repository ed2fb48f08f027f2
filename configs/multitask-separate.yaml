# The adapter system with both tasks' heads, each on a trunk of its own.
name: multitask-separate
model:
  tasks: [ogwic, diswic]
  trunk: separate
  ogwic_weight: 1.0
  diswic_weight: 1.0
  features: enriched
  adapters: separate
  bottleneck: 64  # the paper gives no size
  hidden: [512, 256]
  balanced: true
  standardise: true
  dropout: 0.2
  learning_rate: 1.0e-4
data:
  batch_size: 32
trainer:
  max_epochs: 10
