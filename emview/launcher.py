"""The `em-explorer` command. Its arguments go to `streamlit run`."""

import os
import sys

from streamlit.web import cli

from emview.sources.source import SITE


def main() -> None:
    # Streamlit would listen on every interface. A flag or the variable itself overrides this.
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")
    cli.main(["run", str(SITE / "app.py"), *sys.argv[1:]], prog_name="streamlit")


if __name__ == "__main__":
    main()
