"""The trainer's link: its recipe, its choices about the table, and the run that they give."""
