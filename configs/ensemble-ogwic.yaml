# The Funzac paper's "XLM-R + Ensemble" for OGWiC: CatBoost and XGBoost on f_e.
name: ensemble-ogwic
model:
  tasks: []  # no head: the network only enriches
  features: enriched
  adapters: none
  hidden: []
ensemble:
  tasks: [ogwic]
  iterations: 500
  learning_rate: 0.05
  depth: 6
  column_share: 0.8
  ogwic_weights: [0.4, 0.3]  # CatBoost, XGBoost
  # Not in the paper, but chosen on dev: see docs/results.md.
  balanced: true
