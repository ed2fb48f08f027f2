# The Funzac paper's "XLM-R + Ensemble" for DisWiC: CatBoost and XGBoost on f_e.
name: ensemble-diswic
model:
  tasks: []  # no head: the network only enriches
  features: enriched
  adapters: none
  hidden: []
ensemble:
  tasks: [diswic]
  iterations: 500
  learning_rate: 0.05
  depth: 6
  column_share: 0.8
  bins: 32  # the libraries take about 256, which score alike and are five times as slow
  diswic_weights: [0.4, 0.6]  # CatBoost, XGBoost
