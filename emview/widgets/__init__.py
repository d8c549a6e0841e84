"""Controls, session state and caches. With pages/ and the launcher, all that imports Streamlit."""
