"""From a table of customers to named segments, by way of the Choose page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def customers(n=4000):
    """Three skewed segments, with blanks and a column of words."""
    rng = np.random.default_rng(0)
    segment = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame(
        {
            "age": rng.normal(np.array([26, 45, 66])[segment], 4).round(),
            "spend": rng.gamma(20, np.array([2, 20, 6])[segment]).round(2),
            "channel": np.where(rng.random(n) < np.array([0.9, 0.5, 0.1])[segment], "app", "store"),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.03).to_csv(index=False)


def test_an_analyst_finds_names_and_checks_the_segments(visit):
    analyst = visit("/choose")
    analyst.type("Try k from 1 to", 5)
    analyst.upload("customers.csv", customers())
    expect(analyst.page.locator(".st-key-verdict")).to_contain_text("3 clusters")
    analyst.settle()
    box = analyst.page.locator(".em-player").first.bounding_box()
    assert box["y"] + box["height"] <= 768

    analyst.click("on the Fit page")
    assert "Lower age" in analyst.text
    analyst.type("Name of cluster 1", "<b>Young</b>")
    expect(analyst.page.locator("[data-area=numbers] td").first).to_have_text("<b>Young</b>")

    analyst.tab("How sure")
    analyst.click("the bootstrap")
    expect(analyst.page.get_by_text("very stable")).to_have_count(3)
    analyst.tab("Anomalies")
    assert "of 4,000 rows are rarer than 1 in 1,000" in analyst.text


def test_a_start_is_replayed_dragged_and_opened(visit):
    teacher = visit("/choose")
    teacher.click("Does the start matter?", "radio")
    expect(teacher.page.get_by_text("Replay a start")).to_be_visible()
    teacher.settle()
    replay = teacher.page.locator(".em-player").nth(1)
    replay.locator("[data-area=main]").scroll_into_view_if_needed()
    x, y = teacher.player(
        """(({view}) => {
          const [box, axes] = [view.frame.getBoundingClientRect(), view.axes()];
          const {places} = view.panel.marks.find((mark) => mark.kind === "centres");
          return import(performance.getEntriesByType("resource").map(({name}) => name)
            .find((name) => name.endsWith("static/payload.js"))).then(({at}) => {
              const [x, y] = at(places, 0)[0];
              return [box.left + axes.toX(x), box.top + axes.toY(y)];
            });
        })([...player.panels.values()][0])""",
        nth=1,
    )
    teacher.drag((x, y), (x + 60, y - 30))
    expect(teacher.page.locator(".st-key-choose-replay input")).to_have_value("Your dragged start")
    teacher.click("Open on the Fit page")
    assert "Converged after" in teacher.text
