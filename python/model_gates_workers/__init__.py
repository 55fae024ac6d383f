"""The workers behind `python.transformers` and `python.coreml`. They are not a public API."""
