"""Plain nn.Modules that map (batch, 1, sample, trace) amplitudes to class logits."""
