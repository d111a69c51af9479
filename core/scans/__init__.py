"""Reading, aligning, grouping and classifying axial brain MRI slices."""
