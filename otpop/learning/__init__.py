"""How a learner changes its ranking: update rules, plasticity schedules and ranking domains."""
