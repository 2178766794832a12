"""Plain nn.Modules that map (batch, channel, sample, trace) sections to class logits."""
