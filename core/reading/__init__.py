"""What scans and other pictures share: listing folders and zips, and decoding an image."""
