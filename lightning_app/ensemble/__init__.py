"""From exported features to CatBoost and XGBoost. Nothing here imports torch."""
