"""The views of the Pictures page, and what they share."""
