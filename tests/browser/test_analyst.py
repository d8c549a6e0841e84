"""The analyst's whole path: from a table with blanks and words to files for a colleague."""

import io
import re

import openpyxl
import pandas as pd
from export_runs import customers
from playwright.sync_api import expect


def test_from_an_upload_to_a_colleague(visit, tmp_path):
    table = customers(900).drop(columns="Cluster")
    raw = table.to_csv(index=False).encode()
    analyst = visit()
    analyst.upload("顾客.csv", raw)

    analyst.page.get_by_test_id("stTopNavLink").filter(has_text="Choose").first.click()
    offer = analyst.page.get_by_role("button", name=re.compile("Open .+ on the Fit page"))
    expect(offer).to_contain_text(re.compile(r"\b2\b"))
    offer.click()
    expect(analyst.page.get_by_role("tab", name="Clusters")).to_be_visible()
    analyst.settle()

    # The larger cluster, which comes first, is the one that earns and spends less.
    assert re.search(r"lower (收入|spend).*higher (收入|spend)", analyst.text, re.S | re.I)
    analyst.type("Name of cluster 1", "节俭")
    analyst.type("Name of cluster 2", "Big <b>spenders")
    names = ["节俭", "Big <b>spenders"]
    assert analyst.player("player.scene.names") == names

    analyst.tab("Export")
    assert "uploaded data never goes into a link" in analyst.text
    assert "?" not in analyst.page.url
    rows = pd.read_csv(io.BytesIO(analyst.download("Rows as CSV")))
    assert list(rows) == [*table, "cluster", *(f"P({name})" for name in names), "anomaly score"]
    assert rows["id"].tolist() == table["id"].tolist()
    assert rows["收入"].equals(table["收入"])
    assert (rows["cluster"] == [names[row % 3 == 0] for row in range(900)]).mean() > 0.99
    sheet = openpyxl.load_workbook(io.BytesIO(analyst.download("Rows as Excel"))).active
    assert [cell.value for cell in sheet["F"]] == ["cluster", *rows["cluster"]]
    assert "节俭: weight" in analyst.download("History as CSV").decode()
    (tmp_path / "report.html").write_bytes(analyst.download("Page as HTML"))
    model = analyst.download("Model as JSON")

    reader = visit((tmp_path / "report.html").as_uri(), offline=True)
    assert all(name in reader.text for name in names)

    colleague = visit()
    assert "顾客" not in colleague.text
    colleague.tab("New data")
    colleague.upload("model.json", model, nth=1)
    assert "lacks 4 columns" in colleague.text
    colleague.upload("next month.csv", raw, nth=2)
    applied = pd.read_csv(io.BytesIO(colleague.download("Results as CSV")))
    pd.testing.assert_frame_equal(applied[list(rows)], rows, check_exact=True)
