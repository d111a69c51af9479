"""Run with an old pandas, in this folder, to add its way of pickling to the tests."""

import pickle

import numpy as np
import pandas as pd

ramp = (np.arange(2500) % 256).astype(np.uint8)
frames = {
    "scans": pd.DataFrame({"X": [ramp, ramp[::-1].copy()], "y": pd.Categorical([2, 4])}, [7, 3]),
    "theta": pd.DataFrame(np.arange(12.0).reshape(3, 4)),
}
for name, frame in frames.items():
    with open(f"{name}-pandas-{pd.__version__}.pickle", "wb") as file:
        pickle.dump(frame, file)
