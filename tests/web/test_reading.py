"""Reading threads, and seeing figures."""

import csv
import json
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browsing import arrive, ask, assert_usable_everywhere, excuse_the_sanitiser, visit
from tests.support.debates import REASON, REJECTED, comment
from tests.support.shop import ADA, BO, at, commit, thread
from tests.support.team import event

HOSTILE = """<script>window.ran = 1</script>

<img src="/stolen" onerror="window.ran = 1"> ![pixel](/stolen.png) <img srcset="/stolen 1x">

[one](javascript:window.ran=1) [two](data:text/html,x) <a href=" JaVaScRiPt:window.ran=1" ping="/stolen">three</a>

<details open ontoggle="window.ran = 1"><summary>six</summary><table background="/stolen"></table></details>

<div style="background: url(/stolen)" onclick="window.ran = 1" id="notice" class="card" data-spot>four
<style>@import "/stolen";</style><link rel="stylesheet" href="/stolen"><base href="/stolen">
<meta http-equiv="refresh" content="0; url=/stolen"><iframe src="/stolen"></iframe><object data="/stolen"></object>
<form action="/stolen" name="querySelector"><input name="attributes" type="image" src="/stolen">
<button>Go</button></form>
<svg onload="window.ran = 1"><image href="/stolen"/></svg><video poster="/stolen"></video><a name="Chart">five</a>
<math><mtext><table><mglyph><style><img src="/stolen" onerror="window.ran = 1">
</div>
"""
NESTED = ["> " * 5000 + "deep", "<div>" + "<blockquote>" * 1000 + "deep", "- " * 500 + "deep", "[" * 5000 + "deep"]
FOREIGN = "script, style, link, base, meta, iframe, object, form, input, button, svg, math, img, video"
CHART = "Object.values(Chart.instances)[0]"


def marked(page):
    return " ".join(" ".join(page.locator("mark").all_text_contents()).split())


def test_a_citation_opens_a_long_thread_at_the_quoted_passage(team, page):
    team.send(*REJECTED, {**comment(52, 20, BO, "The discount is a secret.", 9), "access": ["sales"]})
    visit(page, team.member().key)
    ask(page, "why was caching prices in the browser rejected?")

    page.locator(".answer .citation[href*='discount']").last.click()
    arrive(page, "Cache prices in the browser")
    expect(page.locator("mark")).to_be_in_viewport()
    page.reload()

    expect(page.locator(".cited mark")).to_have_text(REASON)
    expect(page.locator(".cited blockquote")).to_have_text("Why not cache prices, because it is cheap?")
    expect(page.locator(".decisive")).to_contain_text(REASON)
    expect(page.locator(".discussion h2")).to_have_text("Discussion: 51 comments")
    expect(page.locator(".reply:not([open]) .markdown")).to_have_count(0)
    assert_usable_everywhere(page)

    page.locator(".reply summary").first.press("Enter")
    expect(page.locator(".reply .markdown").first).to_have_text("Done.")
    page.get_by_label("Search replies").fill("DISCOUNT")
    expect(page.locator(".discussion .count")).to_have_text("1 reply with “DISCOUNT”")


def test_a_passage_is_found_across_markup_in_a_fold_and_far_into_a_text(team, page):
    passage = "We **keep `Vec<u8>`** in\nthe [ring buffer](https://example.com/ring), since:\n\n1. it never grows"
    body = "Some filler.\n\n" * 1600 + f"<details><summary>More</summary>\n\n{passage}\n\n</details>\n\nThe end."
    team.send(
        event("doc", "Buffers", kind="document", body=body, files=["src/ring.rs"], project="acme/shop"),
        event("m1", kind="message", body="Which buffer?"),
        event("m2", kind="message", body=body, parent="m1"),
    )
    visit(page, team.key)

    for ref, title in (("m2", "Which buffer?"), ("doc", "Buffers")):
        page.goto(f"/#/story?{urlencode({'ref': ref, 'quote': ' '.join(passage.split())})}")
        arrive(page, title)
        expect(page.locator("mark").last).to_be_in_viewport()
        assert marked(page) == "We keep Vec<u8> in the ring buffer , since: it never grows"
    expect(page.get_by_role("link", name="src/ring.rs")).to_have_attribute(
        "href", "#/file?path=src%2Fring.rs&project=acme%2Fshop"
    )


def test_a_passing_mention_of_a_fix_is_no_fix(team, page):
    team.send(
        thread(1, "pull_request", "Mend the build", ADA, 2, ("merged", 3, "bo")),
        thread(2, "pull_request", "Add silent payments", BO, 2, ("merged", 5, "ada")),
        comment(1, 2, BO, "Rebased to include the CI fix #1.", 4),
    )

    visit(page, team.key, "story?ref=shop%231")

    expect(page.locator("section", has_text="Also mentioned")).to_contain_text("Add silent payments")
    expect(page.locator(".answer")).not_to_contain_text("Fixed by")
    expect(page.locator(".timeline")).not_to_contain_text("Add silent payments")


def test_hostile_markdown_runs_no_script_and_sends_no_request(team, page):
    name = "<img src=/stolen onerror=window.ran=1>"
    replies = [comment(n, 1, {"name": name}, body, 3) for n, body in enumerate([HOSTILE, *NESTED])]
    team.send(thread(1, "issue", name, ADA, 2, body=HOSTILE, files=[name]), *replies)
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    visit(page, team.key, "story?ref=shop%231")
    arrive(page, name)
    for word in ("one", "two", "three", "four", "six"):
        page.locator(".opening").get_by_text(word).first.dispatch_event("click")

    expect(page.locator(".reply .markdown")).to_contain_text(["four", *["deep"] * len(NESTED)])
    expect(page.locator(".markdown").locator(FOREIGN)).to_have_count(0)
    attributes = page.locator(".markdown *").evaluate_all("all => all.flatMap(each => each.getAttributeNames())")
    assert set(attributes) <= {"class", "tabindex", "open"}  # a click opened the fold
    assert page.evaluate("window.ran") is None
    assert [url for url in requests if "stolen" in url] == []
    excuse_the_sanitiser(page)


def test_a_point_of_the_time_line_lists_what_it_counts(team, page):
    days = [at(5, 1), at(2), at(3), at(4)]
    team.send(*(commit(n, f"Change {n}", ADA, day) for n, day in enumerate(days)))
    team.send(commit(9, "Hidden", BO, at(9, 2), access=["hr"]))
    visit(page, team.member().key)
    ask(page, "commits per month")

    expect(page.locator(".prose")).to_have_text("The number of commits, by month:")
    expect(page.locator(".groups td")).to_have_text(["Jan 2026", "1", "Feb 2026", "0", "Mar 2026", "3"])
    assert page.evaluate(f"[{CHART}.config.type, {CHART}.data.datasets[0].data]") == ["line", [1, 0, 3]]
    light = page.evaluate(f"{CHART}.data.datasets[0].borderColor")
    assert_usable_everywhere(page)
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(f"{CHART}.data.datasets[0].borderColor") != light

    x, y = page.evaluate(f"(({{x, y}}) => [x, y])({CHART}.getDatasetMeta(0).data[2])")
    page.locator("canvas").click(position={"x": x - 3, "y": y + 3})
    expect(page.locator(".numbered h3")).to_have_text(["Change 3", "Change 2", "Change 1"])
    assert page.evaluate("Object.keys(Chart.instances)") == []

    page.go_back()
    page.get_by_role("link", name="Jan 2026").press("Enter")
    expect(page.locator(".numbered h3")).to_have_text(["Change 0"])


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download CSV of the {name}").click()
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbf")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_tables_download_whole_and_their_text_stays_text(team, page):
    labels = ["=1+1", "@SUM(A1)", 'say "hi",\nZoë 日本', "<b>"]
    team.send(*(event(f"e{n}", f"-{n}+1", details={"labels": labels[: n + 1]}) for n in range(30)), settle=False)
    team.record()
    visit(page, team.key, f"search?{urlencode({'plan': json.dumps({'operation': 'count', 'group_by': 'label'})})}")

    assert page.evaluate(f"[{CHART}.config.type, {CHART}.data.datasets[0].data]") == ["bar", [30, 29, 28, 27]]
    assert downloaded(page, "groups") == [
        ["Label", "Number"],
        ["'=1+1", "30"],
        ["'@SUM(A1)", "29"],
        [labels[2], "28"],
        ["<b>", "27"],
    ]
    page.get_by_role("link", name="<b>").click()
    assert sorted(row[2] for row in downloaded(page, "results")[1:]) == sorted(f"'-{n}+1" for n in range(3, 30))
