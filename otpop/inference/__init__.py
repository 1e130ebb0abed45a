"""Settings from dated counts: runs of the model, an emulator of them, and its posterior."""
