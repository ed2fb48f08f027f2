# Stacks on any preset: use every GPU of the machine. For several, add --trainer.num_nodes.
trainer:
  strategy: ddp
  devices: auto
