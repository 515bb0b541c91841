"""What a reader does on the page, and what every view must satisfy."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def arrive(page, title):
    expect(page.get_by_role("heading", level=1)).to_contain_text(title)


def follow(page, name, title=None):
    page.get_by_role("link", name=name, exact=True).first.click()
    arrive(page, title or name)


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    arrive(page, question)


def assert_usable(page):
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def assert_usable_everywhere(page):
    """Check the view that is shown in the light theme on a desk, and in the dark theme on a phone."""
    for theme, width in (("dark", 360), ("light", 1200)):
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        assert_usable(page)


def excuse_the_sanitiser(page):
    """Drop the policy's reports on hostile Markdown, once no event handler is seen to have reached the page.

    The policy also reports what it blocks in the sanitiser's own document, which is never shown.
    """
    attributes = page.locator("main *").evaluate_all("all => all.flatMap(each => each.getAttributeNames())")
    assert [name for name in attributes if name.startswith("on")] == []
    page.errors[:] = [each for each in page.errors if "Content Security Policy" not in each]


def visit(page, key, view=""):
    """Open a view, such as "people?page=2", signed in with a key. Only a page's first visit may use this."""
    page.add_init_script(f"sessionStorage['backstory.key'] ??= {key!r}")
    page.goto(f"/#/{view}")
    expect(page.get_by_role("heading", level=1)).to_be_attached()
