"""What scans and other pictures share once read: working on a stack of many small pictures."""
