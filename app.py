"""EM Explorer: `streamlit run app.py`."""

from emview.widgets import navigation

navigation.run()
