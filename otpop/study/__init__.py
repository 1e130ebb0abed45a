"""Running a scenario, and its result in memory and on disk."""
