"""The main job: see the watermelon fit, play it, step it, drag it, and bring a file."""

import io

import pandas as pd
from playwright.sync_api import expect

BOOK_CLUSTERS = [
    {6, 8, 10, 11, 12, 15, 18, 19, 20},
    {1, 2, 3, 4, 9, 13, 14, 16, 17, 21, 22, 26, 29},
    {5, 7, 23, 24, 25, 27, 28, 30},
]
GRAPH = "[...player.panels.values()][{}].view.graph"
ZOOM = GRAPH.format(0) + ".layout.xaxis.range"
CAMERA = GRAPH.format(1) + "._fullLayout.scene._scene.getCamera().eye"


def position(visitor):
    return visitor.player("[player.position.slot, player.position.assigned]")


def test_it_opens_finished_and_plays_without_the_server(visit, url):
    visitor = visit()
    status, page = visitor.page.locator(".em-status").first, visitor.page
    expect(status).to_have_text("Step 50 of 50")
    for figure in ("40.604", "−23.387", "0.301", "0.149", "Stopped after the set 50 steps"):
        assert figure in visitor.text
    assert "needs WebGL" in visitor.text
    box = page.locator(".em-player").first.bounding_box()
    assert box["y"] + box["height"] <= 768
    assert all(address.startswith((url, "data:", "blob:")) for address in visitor.requests)

    visitor.context.set_offline(True)
    page.get_by_label("Speed").first.select_option("4")
    visitor.player(
        "(window.seen = new Set(), new MutationObserver(() => seen.add(player.position.slot))"
        ".observe(player.controls.status, {childList: true}))"
    )
    page.get_by_role("button", name="Play").click()
    page.wait_for_function("seen.has(49) && !document.querySelector('.em-player').player.playing")
    assert page.evaluate("[...seen].sort((a, b) => a - b)") == list(range(51))


def test_half_steps_hover_keys_and_the_curve(visit):
    visitor = visit()
    page, forward = visitor.page, visitor.page.locator(".em-forward").first
    numbers = page.locator("[data-area=numbers]").first
    page.keyboard.press("Home")
    page.mouse.move(*visitor.pixel("main", 0.697, 0.460))
    expect(page.locator(".em-tip:visible")).to_contain_text("Row 1")
    assert page.locator(".em-share b").all_inner_texts() == ["0.219", "0.404", "0.377"]

    expect(forward).to_have_text("M-step")
    forward.click()
    assert position(visitor) == [1, 0]
    expect(forward).to_have_text("E-step")
    expect(numbers).to_contain_text("0.361")
    expect(numbers).to_contain_text("0.491")
    page.keyboard.press("ArrowRight")
    assert position(visitor) == [1, 1]
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    assert position(visitor) == [0, -1]

    page.mouse.click(*visitor.pixel("curve", 20, 20))
    expect(page.locator(".em-status").first).to_have_text("Step 20 of 50")
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("document.fullscreenElement?.matches('.em-player')")


def test_a_drag_refits_and_keeps_zoom_and_camera(visit):
    visitor = visit(webgl=True)
    page, whole, first_eye = visitor.page, visitor.player(ZOOM), visitor.player(CAMERA)
    visitor.drag(visitor.pixel("main", 0.3, 0.5), visitor.pixel("main", 0.78, 0.1))
    side = page.locator("[data-area=side]").bounding_box()
    visitor.drag((side["x"] + 150, side["y"] + 150), (side["x"] + 230, side["y"] + 170))
    page.keyboard.press("Home")
    zoom = visitor.player(ZOOM)
    assert zoom != whole

    def turned_by():
        eye = visitor.player(CAMERA)
        return sum(abs(eye[axis] - first_eye[axis]) for axis in "xyz")

    visitor.drag(visitor.pixel("main", 0.403, 0.237), visitor.pixel("main", 0.65, 0.15))
    assert "40.604" not in visitor.text
    page.locator(".em-player").first.press("Home")
    cells = page.locator("[data-area=numbers] tbody tr").first.locator("td").all_inner_texts()
    assert abs(float(cells[2]) - 0.65) < 0.003 and abs(float(cells[3]) - 0.15) < 0.003
    assert visitor.player(ZOOM) == zoom
    assert turned_by() > 0.3

    visitor.click("Watermelon defaults")
    assert "40.604" in visitor.text
    page.mouse.dblclick(*visitor.pixel("main", 0.6, 0.45))
    visitor.settle()
    assert visitor.player(ZOOM) == whole


def test_an_untidy_upload_gives_the_books_clusters(visit, watermelon):
    lines = [f"{a:.3f}\t{b:.3f}" + "\t" * (i % 4 == 3) for i, (a, b) in enumerate(watermelon)]
    visitor = visit()
    visitor.upload("melons.txt", "\n".join(lines))
    visitor.choose("Start", "Watermelon defaults")
    visitor.tab("Rows")
    result = pd.read_csv(io.BytesIO(visitor.download("CSV")))
    assert [set(rows.index + 1) for _, rows in result.groupby("cluster")] == BOOK_CLUSTERS

    visitor.upload("broken.xlsx", b"PK\x03\x04 not a workbook")
    assert "nothing has changed" in visitor.text
    assert "40.604" in visitor.text


def test_column_names_stay_text(visit, url, iris):
    names = [
        "![x](http://127.0.0.1:9/a.png)",
        '<a href="http://127.0.0.1:9/">b</a>',
        "<img src=http://127.0.0.1:9/c.png>",
        "www.example.invalid :smile: $x$",
    ]
    frame = pd.DataFrame(iris[0], columns=names).assign(**{"**d** [e](http://127.0.0.1:9/)": 7})
    visitor = visit()
    visitor.upload("![f](g) `h`.csv", frame.to_csv(index=False))
    visitor.choose("Horizontal axis", "<a href")
    assert visitor.page.locator(".xtitle").first.text_content() == names[1]
    assert "![f](g) `h`.csv" in visitor.text
    for tab in visitor.page.get_by_role("tab").all_inner_texts():
        visitor.tab(tab)
        main = visitor.page.get_by_test_id("stMain")
        assert main.locator("img, .katex-error, a[*|href*=':9/'], a[href*=example]").count() == 0
    assert all(address.startswith((url, "data:", "blob:")) for address in visitor.requests)


def test_a_typed_starting_value_is_applied(visit):
    visitor = visit()
    visitor.choose("Start", "Given values")
    visitor.click("Starting values")
    grid = visitor.page.get_by_role("dialog").locator("canvas").first.bounding_box()
    visitor.page.mouse.click(grid["x"] + 0.36 * grid["width"], grid["y"] + 52)
    for keys in ("", "0", ".3"):  # The first key opens the cell's editor.
        visitor.page.keyboard.type(keys)
        visitor.settle()
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.click("Apply")
    visitor.player("player.root.focus()")
    visitor.page.keyboard.press("Home")
    first = visitor.page.locator("[data-area=numbers] tbody tr").first
    expect(first.locator("td").nth(3)).to_have_text("0.300")
