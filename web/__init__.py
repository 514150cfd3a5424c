"""HTTP: scoring, probes, metrics and the explorer."""
