"""The Lightning side: data module, module, metrics and callbacks."""
