"""Results as scenes for the player. Nothing here imports Streamlit."""
