"""Installed from a wheel, far from the checkout, read-only, under a base path."""

import subprocess
import sys
import zipfile

import psutil
from browser_app import ROOT, serving


def test_the_wheel_serves_a_deep_link_on_loopback(visit, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    elsewhere.mkdir()
    entry_points = next(site.glob("*.dist-info")) / "entry_points.txt"
    assert "em-explorer = emview.launcher:main" in entry_points.read_text()
    installed = set(site.rglob("*"))

    code = f"import sys; sys.path[0] = {str(site)!r}; from emview.launcher import main; main()"
    command = [sys.executable, "-B", "-c", code]
    with serving(command=command, cwd=elsewhere, base="tools/em") as (url, process):
        sockets = psutil.Process(process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        visitor = visit(f"{url}/data")
        visitor.go("Fit")
        assert "Step 50 of 50" in visitor.text
        assert all(address.startswith((url, "data:", "blob:")) for address in visitor.requests)
        visitor.context.close()
    assert set(site.rglob("*")) == installed
    assert list(elsewhere.iterdir()) == []
