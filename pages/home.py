import streamlit as st

st.title("Theta Lab")
st.write("Learn how neural networks work by handling real ones.")
