"""The views of the Alzheimer MRI page, and the pieces that they share."""
