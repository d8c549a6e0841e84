def test_play_a_comparison_then_open_one_method(visit):
    visitor = visit("/compare")
    assert visitor.player("player.panels.size") == 6
    visitor.choose("Data", "Old Faithful")
    visitor.page.locator(".em-track input").fill("1")
    assert visitor.page.locator(".em-status").inner_text().startswith("Step 1 of")

    visitor.page.get_by_role("button", name="DBSCAN", exact=True).click()
    visitor.settle()
    assert "Clusters growing" in visitor.text
    assert "(automatic)" in visitor.text


def test_a_comparison_of_starts_can_be_shared(visit):
    visitor = visit("/compare")
    visitor.page.get_by_text("Starts", exact=True).click()
    visitor.settle()
    visitor.choose("Method", "k-means")
    titles = visitor.page.locator(".em-panel header").all_inner_texts()
    assert titles[1].startswith("Random rows, seed 1")
    assert visit(visitor.page.url).page.locator(".em-panel header").all_inner_texts() == titles
