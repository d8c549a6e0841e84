"""What leaves the app: a link, an offline page and pictures."""

import struct
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import expect

PLAYED = "JSON.stringify([player.scene.id, player.last])"


def saved_chart(visitor, area, kind):
    panel = visitor.page.locator(f'.em-panel[data-area="{area}"]').first
    panel.hover()
    with visitor.page.expect_download() as download:
        panel.get_by_role("button", name=f"Save as {kind}").click()
    assert download.value.suggested_filename.endswith(f".{kind.lower()}")
    return Path(download.value.path()).read_bytes()


def assert_charts_can_be_saved(visitor, points):
    png = saved_chart(visitor, "main", "PNG")
    assert png.startswith(b"\x89PNG")
    assert min(struct.unpack(">II", png[16:24])) > 600
    svg = ElementTree.fromstring(saved_chart(visitor, "main", "SVG"))
    # On screen the points are on a canvas of their own, which a plain export would miss.
    assert sum(node.get("class") == "point" for node in svg.iter()) >= points


def test_the_address_brings_back_a_seed_and_a_dragged_mean(visit):
    first = visit()
    first.choose("Data", "Synthesize")
    first.type("Data seed", 12)
    first.choose("Start", "Random rows")
    first.type("Seed", 5)
    seeded = first.player(PLAYED)
    assert visit(first.page.url).player(PLAYED) == seeded

    start = first.player(
        "Array.from(player.scene.panels.main.marks.find((m) => m.kind === 'centres')"
        ".places.at(0)[0])"
    )
    x, y = first.pixel("main", *start)
    first.drag((x, y), (x + 31, y - 17))
    dragged = first.player(PLAYED)
    assert dragged != seeded
    first.tab("Export")
    link = first.page.get_by_test_id("stCode").inner_text().strip()
    assert link.partition("?")[2] == first.page.url.partition("?")[2]
    assert visit(link).player(PLAYED) == dragged

    cut = visit(link[:-20])
    assert "This link is damaged" in cut.text
    assert "30 melons" in cut.text


def test_the_exported_page_plays_with_the_network_off(visit, tmp_path):
    app = visit()
    assert_charts_can_be_saved(app, points=30)
    likelihood = app.page.get_by_test_id("stMetricValue").first.inner_text()
    app.tab("Export")
    assert "It holds the drawn points" in app.text
    file = tmp_path / "report.html"
    file.write_bytes(app.download("Page as HTML"))

    reader = visit(file.as_uri(), offline=True)
    assert "Stopped after the set 50 steps" in reader.text
    assert likelihood in reader.text
    assert "drag a" not in reader.text
    table = reader.page.locator('.em-panel[data-area="numbers"]')
    last = table.inner_text()
    reader.page.keyboard.press("Space")
    reader.page.wait_for_function(
        "document.querySelector('.em-player').player.position.slot % 50 > 2"
    )
    reader.page.keyboard.press("Space")
    expect(table).not_to_have_text(last, use_inner_text=True)
    assert_charts_can_be_saved(reader, points=30)
    assert {url.partition(":")[0] for url in reader.requests} <= {"file", "data", "blob"}
