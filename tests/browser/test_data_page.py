import io

import pandas as pd
from playwright.sync_api import expect

HOSTILE = "![x](/leak.png),<img src=/leak.png>,=1+1,密度\n"
ROWS = "".join(
    f"{i % 7}.5,{i * i % 11}.25,{i % 3}.75,{'lost' if i == 4 else i % 5 + 0.5}\n" for i in range(40)
)


def table(visitor):
    return pd.read_csv(io.BytesIO(visitor.download("CSV")))


def cell(visitor, row, left):
    """The middle of a row of the grid, counted from 1, this far from its left edge."""
    box = visitor.page.locator(".st-key-cells canvas").first.bounding_box()
    return box["x"] + left, box["y"] + 35 + 28 * (row - 0.5)


def type_in(visitor, place, typed, clicks=2):
    page = visitor.page
    page.mouse.click(*place, click_count=clicks)
    page.locator("#portal :is(input, textarea)").fill(typed)
    page.wait_for_timeout(200)  # The grid takes the typed value a moment later.
    page.keyboard.press("Enter")
    visitor.settle()


def test_editing_an_example_keeps_its_model(visit):
    visitor = visit("/data")
    type_in(visitor, cell(visitor, 1, 230), "0.9")
    type_in(visitor, cell(visitor, 3, 230), "0.123456")
    visitor.page.mouse.click(*cell(visitor, 2, 15))
    visitor.page.get_by_role("button", name="Delete row").click()
    visitor.settle()
    assert table(visitor)["density"][:3].tolist() == [0.9, 0.123456, 0.608]
    visitor.go("Fit")
    assert "29 rows" in visitor.text and "Stopped after the set 50 steps" in visitor.text
    visitor.go("Data")
    visitor.click("Undo")
    assert table(visitor)["density"][:3].tolist() == [0.9, 0.774, 0.123456]
    visitor.click("Undo")
    visitor.click("Undo")
    assert table(visitor)["density"][0] == 0.697 and "Zhou Zhihua" in visitor.text


def test_drawing_leaves_an_upload_in_the_list(visit):
    visitor = visit("/data")
    visitor.upload("mine.csv", HOSTILE + ROWS)
    assert "“lost” in row 5" in visitor.text and "<img s…" in visitor.text
    visitor.click("Draw")
    for place in [(2, 2), (8, 3), (5, 8)]:
        visitor.page.mouse.click(*visitor.pixel("chart", *place))
        visitor.settle()
    visitor.click("Pen", "radio")
    visitor.page.mouse.click(*visitor.pixel("chart", 1, 9))
    visitor.settle()
    drawn = table(visitor)
    assert len(drawn) == 91 and (abs(drawn.iloc[-1] - [1, 9]) < 0.05).all()
    visitor.click("Undo")
    visitor.click("Clear")
    assert "Blank canvas" in visitor.text
    visitor.click("Undo")
    visitor.go("Fit")
    assert "Drawing: 90 rows" in visitor.text
    expect(visitor.page.get_by_label("Clusters, k", exact=True).last).to_have_value("3")
    visitor.choose("Data", "Yours: mine.csv")
    assert "mine.csv: 40 rows" in visitor.text and "“lost” in row 5" in visitor.text
    assert not [address for address in visitor.requests if "leak" in address]


def test_ambiguous_pasted_cells_are_read_once_the_decimal_mark_is_set(visit):
    visitor = visit("/data")
    visitor.click("Paste cells")
    visitor.page.get_by_role("dialog").locator("textarea").fill("a;b\n1,234;5\n7;2\n2,500;9\n")
    visitor.page.get_by_role("dialog").get_by_role("button", name="Read").click()
    expect(visitor.page.get_by_role("alert")).to_contain_text("could not be read")
    visitor.settle()
    assert "Zhou Zhihua" in visitor.text
    visitor.choose("Decimal mark", "decimal comma")
    assert table(visitor)["a"].tolist() == [1.234, 7, 2.5]
    type_in(visitor, cell(visitor, 4, 200), "9.5", clicks=1)  # The empty last row.
    assert table(visitor)["a"].tolist() == [1.234, 7, 2.5, 9.5]
