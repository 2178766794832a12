"""Plain networks, from (batch, sample, feature) to (batch, sample, class) logits."""
