"""The visitor's own pictures: making classes, reading a run's results, and using its model."""
