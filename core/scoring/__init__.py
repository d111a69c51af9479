"""What runs on tables and on pictures share: scores, their intervals, and findings."""
