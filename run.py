"""Run the app with `python run.py`, or the tests with `python run.py test`.

The first run makes a virtual environment in .venv and installs what it needs there. Further
arguments go to Streamlit or to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Install a requirements file, unless it has not changed since the last time."""
    wanted = "".join(file.read_text() for file in sorted(ROOT.glob("requirements*.txt")))
    receipt = HOME / f"installed-{requirements}"
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == wanted:
        return
    print("Setting up .venv. This takes a minute, once.", flush=True)
    venv.create(HOME, with_pip=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-r", ROOT / requirements], check=True)
    receipt.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("EM Explorer needs Python 3.11 or newer.")
    if arguments[:1] == ["setup"]:
        install("requirements-dev.txt")
        return 0
    testing = arguments[:1] == ["test"]
    install("requirements-dev.txt" if testing else "requirements.txt")
    module = ["pytest", *arguments[1:]] if testing else ["emview.launcher", *arguments]
    command = [str(PYTHON), "-m", *module]
    os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # So that stopping this process stops the app.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
