import csv
import io

import pytest
from browser_app import LAPTOP, PHONE, serving

from emview.lessons import LESSONS


def test_each_lesson_opens_by_its_link_on_a_fresh_server_and_fits_a_projector(visit):
    with serving() as (url, _):
        for key, lesson in LESSONS.items():
            visitor = visit(f"{url}/lessons?lesson={key}")
            page = visitor.page
            assert page.get_by_role("heading", name=lesson.title).is_visible()
            assert page.locator(".katex-display").count() > 0
            assert page.locator(".katex-error").count() == 0
            for part in (".em-player", ".st-key-lesson-text"):
                box = page.locator(part).first.bounding_box()
                assert box["y"] + box["height"] <= LAPTOP["height"], (key, part)
            visitor.context.close()


@pytest.mark.parametrize(
    ("address", "page", "shown"),
    [
        ("pitfalls&part=collapse", "Fit", "Component 4 collapsed"),
        ("baum-welch", "Sequences", "Stopped after the set 10 steps"),
    ],
)
def test_a_lesson_opens_its_own_run(visit, address, page, shown):
    visitor = visit(f"/lessons?lesson={address}")
    visitor.click(f"Open on the {page} page")
    assert shown in visitor.text
    visitor.go("Lessons")
    assert visitor.page.url.endswith(f"lesson={address}")


def test_a_long_formula_scrolls_within_a_phone(visit):
    visitor = visit("/lessons?lesson=watermelon", viewport=PHONE)
    visitor.page.locator("summary", has_text="Show the working").click()
    visitor.settle()
    bayes = visitor.page.locator(".st-key-equations p:has(.katex)").last
    assert bayes.evaluate("(line) => { line.scrollLeft = 1000; return line.scrollLeft; }") > 0


def test_homework_is_checked_against_the_working(visit):
    visitor = visit("/lessons")
    visitor.page.get_by_text("4 · Watermelon").click()
    visitor.settle()
    visitor.page.locator("summary", has_text="Show the working").click()
    visitor.settle()
    visitor.choose("Number", "Covariance")
    assert "around the new mean" in visitor.text
    assert visitor.page.locator(".katex-error").count() == 0
    rows = csv.DictReader(io.StringIO(visitor.download("Full E-step table").decode("utf-8-sig")))
    assert float(next(rows)["responsibility 2"]) == pytest.approx(0.404, abs=5e-4)
