"""The Sequences page in a browser."""

import io

import pandas as pd


def texts(visitor, area):
    labels = visitor.page.locator(f'[data-area="{area}"] .textpoint text').all_text_contents()
    return [label for label in labels if label.strip()]


def test_the_boxes_are_worked_one_step_after_another(visit):
    visitor = visit("/sequences")
    assert "−328.527" in visitor.text
    visitor.choose("Data", "Boxes and balls")
    assert {".50", ".18", ".32"} <= set(texts(visitor, "diagram"))
    visitor.tab("By hand")
    visitor.player("player.jump(0)", nth=1)
    visitor.settle()
    assert texts(visitor, "trellis") == ["0.1", "0.16", "0.28"]
    visitor.player("player.jump(2)", nth=1)
    visitor.settle()
    assert texts(visitor, "trellis")[-3:] == ["0.04187", "0.035512", "0.052836"]
    assert "= 0.130218" in visitor.text


def test_a_newest_first_file_gives_dated_episodes_and_scores_another(visit, data):
    days = pd.date_range("2024-01-01", periods=100)
    frame = pd.DataFrame({"日期": days, "流量": data("nile")["flow"]})[::-1]
    visitor = visit()
    visitor.upload("河.csv", frame.to_csv(index=False).encode("gbk"))
    visitor.go("Sequences")
    assert "sorted by “日期”" in visitor.text
    visitor.click("Known then", "radio")
    assert "(filtered)" in visitor.text
    visitor.tab("Episodes")
    episodes = pd.read_csv(io.BytesIO(visitor.download("Episodes as CSV")))
    assert episodes["from"].tolist() == ["2024-01-01", "2024-01-29"]
    visitor.tab("Score")
    visitor.upload("again.csv", frame.to_csv(index=False), nth=1)
    scores = pd.read_csv(io.BytesIO(visitor.download("File scores as CSV")))
    assert scores["Viterbi path"].tolist() == ["2 (×28), 1 (×72)"]
    assert round(scores["log-likelihood"][0], 2) == -629.80
