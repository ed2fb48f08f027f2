# The last stage of `accurate`: a wider window, with cuts and curves to match. No weight changes.
# It stacks on the preset `accurate`. Start it from that stage's model, with --init.
name: accurate-wide
data:
  encoder:
    window: 64
trainer:
  max_epochs: 0
