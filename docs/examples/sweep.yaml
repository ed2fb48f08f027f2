# wandb sweep docs/examples/sweep.yaml, and then the `wandb agent` command that it prints.
method: bayes
metric: {name: val/score, goal: maximize}
command: ["${env}", wickit, fit, --config=fast, --config=wandb, "${args}"]
parameters:
  data.path: {value: data/raw/comedi}
  model.learning_rate: {distribution: log_uniform_values, min: 0.0003, max: 0.005}
  model.metric.rank: {values: [8, 16, 32]}
  model.metric.dropout: {distribution: uniform, min: 0.0, max: 0.3}
  data.linked_uses: {values: [12, 16, 24]}
