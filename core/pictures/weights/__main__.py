"""Trains the shipped network, and replaces its file."""

from thetalab.core.jobs import finish
from thetalab.core.model import save_model

from . import FILE, default_run

if __name__ == "__main__":
    run = finish(default_run().steps())
    model = run.model()
    model.record["history"] = run.training.history
    save_model(model, FILE)
    print(f"Wrote {FILE}: {run}")
