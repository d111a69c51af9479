"""Taking a lesson, on the dashboard or in a browser. `Guide` keeps track, and `Strip` draws."""
