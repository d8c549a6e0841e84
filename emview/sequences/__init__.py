"""A table as sequences in time, and a hidden Markov fit as tables. No Streamlit here."""
