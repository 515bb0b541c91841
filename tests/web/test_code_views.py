"""Files, releases and checking a change, in the browser."""

import pytest
from playwright.sync_api import expect

from tests.checks.test_reverted import CACHING, LANDED, REVERTED, diff
from tests.support.access import restrict
from tests.support.browsing import assert_usable_everywhere, excuse_the_sanitiser, follow, visit
from tests.support.repositories import Project
from tests.support.team import event

HOSTILE = "<img src=x onerror=alert(1)>"
BO = "Bo Sample <bo@example.com>"
POOL = "".join(f"SETTING_{n} = {n}\n" for n in range(8))


@pytest.fixture
def shop(team, tmp_path):
    project = Project(team, tmp_path / "shop")
    project.commit("Add a pool", {"pool.py": POOL, f"db/{HOSTILE}#?.py": "one\n"})
    project.git("tag", "v1.0.0")
    project.git("mv", "pool.py", "db/pool.py")
    project.commit("Move the pool")
    for number, title in enumerate((f"Fix the leak {HOSTILE}", "feat!: drop the old API")):
        project.commit(title, {"db/pool.py": f"{POOL}SIZE = {number}\n", "limits.py": f"{number}\n"}, by=BO)
    project.commit("Release 2.0.0", {"CHANGELOG.md": f"## 2.0.0\n\n- A **smaller** pool {HOSTILE}\n"})
    project.git("tag", "v2.0.0")
    project.released = project.head()
    project.commit("Add exports", {"export.py": "csv\n"})
    project.imported()
    return project


def part(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def check(page, patch):
    page.get_by_label("Diff").first.fill(patch)
    page.get_by_role("button", name="Check").click()


def test_a_file_is_found_and_tells_its_past(shop, team, page):
    team.send(event("d1", "Only db/pool.py may open connections.", kind="decision"))
    visit(page, team.key, "code")
    expect(part(page, "Repositories")).to_contain_text(f"{shop.git('rev-list', '--count', 'HEAD')} commits")
    assert_usable_everywhere(page)
    page.get_by_label("Find a file or folder").fill("pool")
    page.keyboard.press("Enter")
    follow(page, "db/pool.py")

    changes = len(shop.git("log", "--follow", "--oneline", "db/pool.py").splitlines())
    expect(page.locator(".heading")).to_contain_text(f"{changes} changes")
    expect(part(page, "Origin")).to_contain_text("Add a pool")
    expect(part(page, "What shaped it")).to_contain_text(HOSTILE)
    expect(part(page, "Who knows it")).to_contain_text("Bo Sample")
    expect(part(page, "Decisions that govern it")).to_contain_text("may open connections")
    expect(part(page, "What changes with it")).to_contain_text(f"limits.pyin 2 of its last {changes} commits")
    expect(part(page, "Former names")).to_contain_text("pool.py")
    assert_usable_everywhere(page)
    follow(page, "All changes to db/pool.py")
    expect(page.locator("main")).to_contain_text("Add a pool")
    page.go_back()
    follow(page, "db")
    follow(page, f"{HOSTILE}#?.py")


def test_an_unclear_path_offers_a_choice_or_says_why(team, page):
    team.send(event("c1", "Start", kind="commit", project="acme/shop", files=["web/app.py", "cli/app.py"]))
    visit(page, team.key, "file?path=app.py")
    follow(page, "cli/app.py")
    page.goto("/#/file?path=old/app.py")
    expect(page.locator("main")).to_contain_text("No recorded change touches that path")
    expect(page.get_by_label("Find a file or folder")).to_have_value("app.py")
    page.errors.clear()


def test_a_release_agrees_with_git(shop, team, page):
    name = team.get("/v1/repositories")["repositories"][0]["name"]
    team.send(event("d1", "Deploy", kind="deployment", project=name, details={"commit": shop.released}))
    visit(page, team.key, "releases")
    expect(page.locator(".count")).to_have_text("2 releases")
    assert_usable_everywhere(page)
    follow(page, "v2.0.0")

    commits = shop.git("rev-list", "--count", "v1.0.0..v2.0.0")
    expect(page.locator(".heading")).to_contain_text(f"in {commits} commits since v1.0.0")
    expect(part(page, "Notes").locator("strong")).to_have_text("smaller")
    expect(page.locator("h3.sort").first).to_have_text("Breaking 1")
    authors = [line.strip().split("\t") for line in shop.git("shortlog", "-sn", "v1.0.0..v2.0.0").splitlines()]
    expect(part(page, "Contributors").locator("li")).to_have_text([f"{who}{count} commits" for count, who in authors])
    expect(part(page, "Where it is deployed")).to_contain_text("In production")
    excuse_the_sanitiser(page)
    assert_usable_everywhere(page)
    follow(page, "1 change since v2.0.0", "Not yet released")
    expect(part(page, "Changes")).to_contain_text("Add exports")


def test_a_finding_stands_by_its_lines_and_back_returns_to_it(team, page):
    team.send(LANDED, REVERTED)
    visit(page, team.key, "check")
    check(page, "Hello there")
    expect(page.locator(".field", has=page.locator("textarea"))).to_contain_text("Diff: not a unified diff")
    page.errors.clear()
    check(page, CACHING + diff("", f"{HOSTILE}\n", f"{HOSTILE}.py"))
    expect(page.locator(".line.marked + .finding").first).to_contain_text("Reverted before")
    page.locator("summary", has_text=HOSTILE).click()
    expect(page.locator("details .added")).to_contain_text(HOSTILE)
    assert_usable_everywhere(page)

    follow(page, "Cache responses")
    page.go_back()

    expect(page.locator(".finding").first).to_contain_text("Reverted before")
    held = page.evaluate("JSON.stringify([location.href, history.state, {...localStorage}, {...sessionStorage}])")
    assert "response_cache" not in held


def test_a_dismissal_can_be_taken_back_in_a_later_check(team, page):
    team.send(LANDED, REVERTED)
    visit(page, team.member("write").key, "check")
    check(page, CACHING)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".finding")).to_contain_text("Dismissed for everyone")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".checked > h2")).to_contain_text("nothing to report")

    page.get_by_role("button", name="Take that back").click()

    expect(page.get_by_role("button", name="Dismiss")).to_be_visible()
    assert len(team.post("/v1/check", patch=CACHING)["findings"]) == 1


def test_a_large_file_is_drawn_in_parts_and_without_what_is_restricted(team, page):
    team.send(LANDED, REVERTED)
    for commit in (LANDED, REVERTED):
        restrict(team, "item", commit["id"], "team:pay")
    team.send(event("c3", "Start", kind="commit", files=["client.py"]))
    patch = CACHING + diff("", "".join(f"row_{number} = 1\n" for number in range(20_000)), "table.py")
    visit(page, team.member().key, "check")
    page.get_by_label("Or a file").set_input_files(
        {"name": "a.diff", "mimeType": "text/plain", "buffer": patch.encode()}
    )
    page.get_by_role("button", name="Check").click()
    page.locator("summary", has_text="+20,000").click()
    expect(page.locator(".line")).to_have_count(200)
    page.get_by_role("button", name="Show more lines").click()
    expect(page.locator(".line")).to_have_count(400)
    expect(page.locator("main")).not_to_contain_text("Cache responses")
