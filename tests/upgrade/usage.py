"""Using every feature that stores something, so that a release's fixture has rows in every table."""

import json
import re
from contextlib import contextmanager
from urllib.parse import urlencode

from backstory.cli.page_link import print_page_link
from backstory.index import unfinished, vectors
from backstory.local import followed
from backstory.local.followed import FollowedClone
from tests.support import moving
from tests.support.chat import chat_model
from tests.support.convergence import run_tasks
from tests.support.github_api import connect
from tests.support.importing import import_git
from tests.support.local_server import run_command, served_from
from tests.support.loopback import serving
from tests.support.pull_requests import GitHubWithPulls, hear, opt_in
from tests.support.sentry import issue, sentry_api
from tests.support.shop import ADA, BO, HISTORY, at
from tests.support.slack_workspace import LiveApp, SlackWorkspace
from tests.support.team import event
from tests.support.terminal import Repository
from tests.support.webhooks import incident_story, whole_story

CACHE = """def cached_price(item):
    if item not in price_cache:
        price_cache[item] = database.read_price(item)
    return price_cache[item]
"""
_ADDED = "".join(f"+{line}\n" for line in CACHE.splitlines())
CACHE_AGAIN = {"patch": f"--- /dev/null\n+++ b/cache.py\n@@ -0,0 +1,4 @@\n{_ADDED}", "project": "ledger"}


@contextmanager
def slack_workspace():
    with serving(service := SlackWorkspace()) as service.url:
        yield service


def import_a_clone(team, folder):
    """Store diffs, a move, a revert, a branch and releases, and dismiss a check's finding."""
    repo = Repository(folder / "ledger")
    repo.commit("Send receipts by mail", {"mail.py": "MAIL_RETRIES = 3\n"}, at=at(2, 2))
    repo.git("tag", "--annotate", "v0.9.0", "--message", "Receipts", at=at(2, 2))
    cached = repo.commit("Cache prices in memory", {"cache.py": CACHE}, at=at(3, 2))
    repo.git("revert", "--no-edit", cached, at=at(4, 2))
    repo.git("mv", "mail.py", "receipts.py")
    repo.commit("Name the module after its job", {"limits.py": "RECEIPT_LIMIT = 9\n"}, at=at(5, 2))
    repo.git("tag", "v1.0.0")
    repo.git("switch", "--create", "refunds")
    repo.commit("Begin refunds", {"refunds.py": "REFUND_DAYS = 14\n"}, at=at(6, 2))
    repo.git("switch", "main")
    import_git(team, repo)
    team.settle()
    findings = team.post("/v1/check", **CACHE_AGAIN)["findings"]
    team.post("/v1/check/dismissals", finding=findings[0]["id"])


def talk_in_slack(team, slack):
    """Read a public and a private channel, answer in a thread, and issue a grant and a code. Returns a member's key."""
    slack.create("C1", "eng")
    slack.create("C2", "board", is_private=True)
    slack.say("C1", "Agreed: quarterly", "UBO", slack.say("C1", "How often do we audit vendors?"))
    slack.say("C2", "The takeover is called Heron")
    app = LiveApp(team, slack, slack.url)
    app.read()
    app.read("#board")
    slack.say("C1", "<@UAPP> how many commits did Ada make?")
    app.hear()
    team.call("PUT", "/v1/slack/grants", {"slack_id": "UBO", "role": "write", "attributes": ["team:finance"]})
    app.ask("link")
    return re.search(r"BACKSTORY_KEY=(bsk_[\w-]+)", json.dumps(app.ask("login")))[1]


def connect_tools(team):
    """Leave a source whose pull requests are checked, and one with a hole in its history."""
    with serving(github := GitHubWithPulls(team.clock)) as github.url:
        source = connect(team, github)
        opt_in(team, source["id"])
        run_tasks(team)
        hear(team, source, github.open(2))
    with sentry_api(issue(0), issue(1)) as sentry:
        sentry.broken["5501"] = (400, {"detail": "No"})
        sentry.connect(team)
        team.settle()


def curate(team):
    """Correct, restrict, forget and judge."""
    team.post("/v1/notes", text="The gateway timeout is 30 s")
    team.post("/v1/revisions", ref="shop#3", text="It should be 2020.")
    team.post("/v1/states", subject="checkout", kind="service", type="health", value="degraded")
    team.post("/v1/digest-schedules", period="week")
    team.post("/v1/people/bot", person="mayw")
    team.send(
        event("pay", "Raise the salaries", project="acme/payroll", actor=BO),
        event("mistake", "Posted in the wrong place", actor=ADA),
        *(event(f"twin{n}", "The basket loses its vouchers on reload", actor=BO, project="acme/shop") for n in (1, 2)),
    )
    team.call("PUT", "/v1/access", {"scope": "project", "target": "acme/payroll", "attributes": ["team:finance"]})
    team.post("/v1/forget", what="item", name="mistake")
    team.settle()
    team.post(f"/v1/review/{team.get('/v1/review')['cases'][0]['id']}", accept=False)
    reply = team.search("pool connections")
    team.post("/v1/feedback", search_id=reply["search_id"], useful=[reply["results"][0]["id"]])


def keep_a_history(team, slack, folder):
    """Fill the workspace that is asked and exported. Returns the key of a member of Slack's private channel."""
    team.send(*HISTORY)
    team.deliver(*whole_story(), *incident_story())
    import_a_clone(team, folder)
    members_key = talk_in_slack(team, slack)
    curate(team)
    team.wait(hours=1)
    return members_key


def use_a_chat_model(team):
    """Have a model read and judge items, and let retention drop an old thread that was restricted."""
    with chat_model(team):
        team.send(event("old", "Buy a rival", occurred_at="2016-03-02T10:00:00Z", access=["board"]), *HISTORY[:2])
        team.call("PATCH", "/v1/workspace", {"keep_days": 730})
        team.wait(days=1)
        team.search("checkout times out", mode="thorough")
        team.call("PATCH", "/v1/model", {"daily_dollars": 0})  # so that nothing calls the stand-in once it is gone


def leave_work_waiting(team):
    """Leave an item that is not enriched, with a vector that was paid for before the embedder stopped."""
    title = "The scanner jams on thick paper"
    team.send(event("done", "Order toner"))
    team.send(event("waiting", title, actor="Not Grouped"), settle=False)
    ((workspace_id, *ids),) = team.rows(
        "select workspace_id, id, version_id from observations where source_id = 'waiting'"
    )
    passage = vectors.VectorPassage(*ids, view="title", part=0, text=title)
    with team.services.db.transaction(workspace_id) as tx:
        (vector,) = team.services.embedder.embed([title])
        unfinished.keep(tx, vectors.spaces(tx)[0], [passage], {passage.digest: vector})


def move_halfway(source, target):
    """Break off a move in the middle of a large item. Returns the records not yet restored, and the export's cursor."""
    large = event("large", "A long log", body='"\\' * 600_000, updated_at=at(2))
    source.send(large, event("closed", "For finance", access=["team:finance"]), settle=False)
    source.send(large | {"body": "It was cut.", "updated_at": at(3)})
    records = []
    page = source.get("/v1/export")
    while not any(record["type"] == "part" for record in records):
        records += page["records"]
        page = source.get(f"/v1/export?{urlencode({'cursor': page['next_cursor']})}")
    first, *rest = page["records"]
    moving.restore(target, [*records, first])
    return {"records": rest, "cursor": page["next_cursor"]}


def use_the_command_line(team, home, export_file):
    """Leave the files of the data folder, and an export."""
    with served_from(home, team) as url, followed.begin(home):
        run_command(home, "ask", "how many commits did Ada make in February 2026?", "--project", "ledger")
        run_command(home, "export", "workspace", export_file)
        print_page_link(home, url)
        followed.save(home, FollowedClone("/home/ada/ledger", "ledger", done=5, total=7))
