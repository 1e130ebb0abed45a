"""What can be measured of a population, as functions of its rankings."""
