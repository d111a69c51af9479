"""Charts, widgets and live components that pages share."""
