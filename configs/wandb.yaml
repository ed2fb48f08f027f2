# Stacks on any preset: also log to Weights & Biases, offline unless you are logged in.
wandb:
  project: wickit
