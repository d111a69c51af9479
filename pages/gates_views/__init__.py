"""The parts of the logic gates page."""
