"""The parts of the trainer page."""
