"""The least that Streamlit can show, one control and one small chart, as a yardstick for pages."""

if __name__ == "__main__":
    import streamlit as st

    k = st.sidebar.number_input("Clusters, k", value=3)
    st.plotly_chart({"data": [{"y": [1, k, 2]}], "layout": {"title": {"text": f"k = {k}"}}})
