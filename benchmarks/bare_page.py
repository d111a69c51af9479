"""The least that a Streamlit dashboard can be: one slider and one Plotly chart."""

import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
slope = st.slider("Slope", 0, 100, 50)
st.plotly_chart(go.Figure(go.Scatter(y=[0, slope, 100], mode="lines")))
