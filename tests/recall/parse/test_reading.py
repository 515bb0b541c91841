"""From words to a plan."""

import pytest

from tests.support.parsing import in_words, plan, reading


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("commits not by Ada", "list: commits not by Ada"),
        ("commits in 2025 by everyone but Ada", "list: commits in 2025, not by Ada"),
        ("issues by neither Ada nor Bo", "list: issues not opened by Ada or Bo"),
        ("PRs Ada opened that Bo merged in May 2025", "list: pull requests opened by Ada, merged by Bo in May 2025"),
        ("Ada's merged PRs", "list: pull requests opened by Ada, merged"),
        ("PRs from 2024 that were never merged", "list: pull requests opened in 2024, not merged"),
        ("issues closed by someone other than Bo", "list: issues closed, not closed by Bo"),
        ("commits that don't touch docs/", "list: commits not touching docs/"),
        ("is:pr is:open -author:night-owl", "list: pull requests still open, not opened by night-owl"),
        ("PRs with no activity for 3 weeks", "list: pull requests quiet for at least 21 days"),
        ("which PRs did Bo open?", "list: pull requests opened by Bo"),
        ("what did May do in May", "list: items worked on by May in May 2025"),
        ("deploys to staging yesterday", "list: deployments to staging, on 10 March 2026"),
        ("how many issues were open on 4 March 2025", "count: issues open, as of 4 March 2025"),
        ("how many open issues from 2024", "count: issues opened in 2024, still open"),
        ("how many of my PRs did Bo review", "count: pull requests opened by me, reviewed by Bo"),
        ("PRs Ada merged that she didn't write", "list: pull requests merged by Ada, not opened by Ada"),
        ("how many PRs did Ada get merged", "count: pull requests opened by Ada, merged"),
        ("how many PRs were merged by their own author", "count: pull requests merged, merged by the author"),
        ("how many bugs are open", "count: issues labelled “bug”, still open"),
        ("issues that aren't bugs", "list: issues not labelled “bug”"),
        ("how many good first issues are open", "count: issues labelled “good first issue”, still open"),
        ("issues labelled both bug and urgent", "list: issues labelled “bug”, labelled “urgent”"),
        ("urgent bugs", "list: issues labelled “bug”, labelled “urgent”"),
        ("issues by assignee", "count: issues; group_by assignee"),
        ("who has the most open issues on their plate", "count: issues still open; group_by assignee; order most"),
        ("which files did PR 111 change", "files: items of #111"),
        ("commits by O'Neill", "list: commits by O'Neill"),
        ("who opened the most discussed issue", "list: issues; order most_comments; limit 1"),
        ("which PRs did we drop in 2024", "list: pull requests closed without merging in 2024"),
        ("I want to close the oldest open issue, which is it", "list: issues still open; order oldest; limit 1"),
        ("rate limiting expert", "experts: items; text rate limiting"),
        (
            "I'm seeing timeouts in the export job. Seen before?",
            "search: items; text timeouts in the export job; read_for fix",
        ),
        ("no idea, memory like a sieve, which one is #12", "lookup: items of #12"),
        ("how many promptly merged PRs", "count: pull requests merged"),
        ("PRs labelled needs-design", "list: pull requests labelled “needs-design”"),
        ("whose approval is on #12", "who: items of #12, approved; verb approved"),
        ("who knows Kafka", "experts: items; text Kafka"),
        ("which release removed max_age", "released: items; text max_age; name_change removed"),
        ("which files did the newest PR change", "files: pull requests; order newest; limit 1"),
        ("who deleted JSONBadRequest", "removed: items; text JSONBadRequest"),
        ("when was Blueprint added", "added: items; text Blueprint"),
        ("commits in 1.1.4 but not in 2.0.0", "list: commits after 2.0.0 and up to 1.1.4"),
        ("web@1.1.0..web@1.2.0", "list: commits after web@1.1.0 and up to web@1.2.0"),
        ("how many commits since the last release", "count: commits in no final release yet"),
        ("PRs in v2.1", "list: pull requests new in v2.1"),
        ("when was 9f3c2ab released", "released: items of 9f3c2ab"),
        ("which release had ecdbbbe", "released: items of ecdbbbe"),
        ("commits in 2025, but not the ones that Ada did", "list: commits in 2025, not by Ada"),
        ("commits b/w v1.0 & v2.0", "list: commits after v1.0 and up to v2.0"),
        ("who deleted __ParseString", "removed: items; text __ParseString"),
        ("counting everyone, how many commits were there in 2024?", "count: commits in 2024"),
        ("show me the open issues", "list: issues still open"),
        ("top reviewers in api", "count: pull requests in api, reviewed; verb reviewed; group_by person; order most"),
        ("why are people signed out", "search: items; text are people signed out; read_for reason"),
        ("which map tiles did we end up picking?", "search: items; text map tiles; read_for outcome"),
        ("how did MAX_UPLOAD_SIZE evolve?", "search: items; text MAX_UPLOAD_SIZE; read_for evolution"),
        ("who is our authority on the labels package?", "experts: items; text labels package"),
        ("where does parse_header come up?", "define: items; text parse_header"),
        ("tell me about Ada's work", "list: items worked on by Ada"),
        ("the 5 oldest open issues", "list: issues still open; order oldest; limit 5"),
        ("who merged PR 88 in api", "who: items of api#88, merged; verb merged"),
        ("who knows rate limiting other than Ada", "experts: items; text rate limiting; except_people ['Ada']"),
        ("any objections to #12", "lookup: items of #12; read_for objections"),
        ("objections to PR api#12", "lookup: items of api#12; read_for objections"),
        ("outcome of #12", "lookup: items of #12; read_for outcome"),
        ("what is linked to #12", "linked: items of #12"),
        ("who renamed parse_header", "removed: items; text parse_header"),
        ("who renamed auth/keys.py", "deleted: items touching auth/keys.py"),
        ("when was auth/keys.py renamed", "deleted: items touching auth/keys.py"),
        ("who renamed the billing service in api?", "search: items in api; text renamed the billing service"),
        ("who disabled the flaky test", "search: items; text disabled the flaky test"),
        ("who wrote the scheduler", "experts: items; text scheduler"),
        ("what changed lately?", "list: commits or pull requests since 9 February 2026"),
        ("what changed these days", "list: commits or pull requests since 9 February 2026"),
        ("how many PRs were merged recently", "count: pull requests merged since 9 February 2026"),
        ("which PR was merged most recently", "list: pull requests merged; order newest; limit 1"),
        ("recent commits", "list: commits"),
        ("who resolved incident 41", "who: items of INCIDENT-41, resolved; verb resolved"),
        ("what was deployed before outage #41", "deployed_before: items of INCIDENT-41"),
        ("was there an incident 3 days ago", "exists: incidents opened on 8 March 2026"),
        ("why did we replace regexp with a fork?", "search: items; text regexp with a fork; read_for reason"),
        ("PRs about flaky tests merged in 2025", "search: pull requests merged in 2025; text flaky tests"),
    ],
)
def test_a_question_gives_its_plan(question, expected):
    assert in_words(plan(question)) == expected


@pytest.mark.parametrize(
    "question",
    [
        "api merged PR count 2024",
        "Morning! It's for a slide: in 2024, how many pull requests got merged in api? Thanks a lot.",
        "how mnay pull reqests were merged in api in 2024",
        "repo:api is:pr merged:2024 count",
        "We merged a pile of PRs in api in 2024. How many was it?",
    ],
)
def test_wordings_of_one_question_give_one_plan(question):
    assert plan(question) == plan("How many pull requests were merged in api in 2024?")


@pytest.mark.parametrize(
    "text",
    [
        "Deploys happen on Tuesday",
        "Count retries per host in the exporter",
        "Close idle connections after a failed handshake",
        "port 2019",
        "check that travis builds what we think it builds",
        "Remove mention of parse_header because it doesn't exist",
        "Remove the old merge logic for open files",
        "list open connections by owner (#4312)",
        "Steps to reproduce:\n1. open the list of issues\n2. count them\n3. see the crash",
    ],
)
def test_what_is_no_question_is_searched_whole(text):
    assert plan(text).model_dump() == {"operation": "search", "text": text}


@pytest.mark.parametrize(
    ("question", "ignored"),
    [
        ("hi there, could you list the open PRs for me please? thanks!", []),
        ("list open pull requests, thanks", []),
        ("how many PRs were merged on weekends", ["weekends"]),
        ("which issues were frobnicated in 2025", ["frobnicated"]),
    ],
)
def test_each_word_is_used_or_small_talk_or_reported(question, ignored):
    assert reading(question).ignored == ignored


def test_a_guess_is_owned_up_to():
    found = reading("how many defects are open")

    assert not found.is_sure
    assert found.notes == ["“defects” was read as all issues and errors, whatever their labels."]


@pytest.mark.parametrize(
    ("question", "same"),
    [
        ("what's new lately", "what changed lately?"),
        ("What is new these days?", "what changed lately?"),
        ("anything new recently?", "what changed lately?"),
        ("what's been happening in api lately?", "what changed in api lately?"),
        ("anything new?", "what changed lately?"),
        ("catch me up", "what changed lately?"),
        ("what's new in api?", "what changed in api?"),
    ],
)
def test_a_request_for_news_asks_what_changed(question, same):
    assert reading(question).plan == reading(same).plan
    assert reading(question).plan.operation == "list"


def test_lately_is_said_to_be_a_guess():
    assert reading("what changed lately?").notes == ["“lately” was read as the last 30 days."]


def test_a_second_question_follows_up_the_first():
    assert plan("who merged #1 and is it in production?").questions() == [
        plan("who merged #1"),
        plan("is #1 in production?"),
    ]


def test_not_by_someone_leaves_out_their_items_and_not_the_person():
    found = plan("who merged the most PRs not by Bo")

    assert in_words(found).startswith("count: pull requests not opened by Bo")
    assert found.except_people is None


@pytest.mark.parametrize(
    "question", ["what caused the checkout latency incident", "what led to the long wait on issues"]
)
def test_a_question_about_a_cause_is_no_question_about_a_duration(question):
    assert (plan(question).operation, plan(question).read_for) == ("search", "reason")


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("why was build provenance introduced?", "build provenance"),
        ("why did we get rid of the release history?", "release history"),
        ("why did we enable night-owl?", "night-owl"),
    ],
)
def test_what_was_added_or_removed_is_searched_for_whole(question, subject):
    found = plan(question)

    assert subject in found.text
    assert found.where is None
