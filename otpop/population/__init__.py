"""The scenario, and the Mesa model that it describes."""
