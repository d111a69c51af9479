"""The Pictures page's settings, and what it shows of a network. Its lab is with the page."""
