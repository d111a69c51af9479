"""The home page's markup, style and pictures, which the dashboard and the static site share."""
