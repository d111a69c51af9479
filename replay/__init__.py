"""What a page makes of a link, worked out with no screen. Nothing here imports Streamlit."""
