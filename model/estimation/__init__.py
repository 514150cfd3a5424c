"""From counts to a model of when phrases are timely, and from the model to verdicts."""
