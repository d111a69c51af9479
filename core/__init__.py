"""All of Theta Lab's logic. It never imports Streamlit or Plotly."""
