"""The user's picks: how they are made, kept and saved."""
