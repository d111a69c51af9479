"""From the page to code: notebooks that repeat a run, and an exercise with its checker."""
