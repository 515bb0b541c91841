"""Stand-ins for the connected tools, each filled with about so many items.

Some of the items are restricted, and some parts are refused for good, so that access labels and holes are compared too.
"""

from datetime import UTC, datetime
from typing import Any

from tests.support import gitlab_project, jira_api
from tests.support import linear as linear_api
from tests.support import sentry as sentry_api
from tests.support.github_api import GitHub
from tests.support.github_history import add_issue, add_pull
from tests.support.gitlab_api import GitLab
from tests.support.pagerduty_api import PagerDuty
from tests.support.shop import at
from tests.support.webhooks import sample

GITHUB_REPOSITORY = "acme/billing"

_RESTRICTED_EVERY = 5
_RELEASE_EVERY = 3
_AUTHOR = {"name": "Ada Example", "email": "ada@example.com", "date": at(15)}


def github(items: int) -> GitHub:
    """Return a repository with issues, reviewed pull requests, commits with diffs, releases and a document."""
    tool = GitHub(lambda: datetime.now(UTC))
    tool.repository |= {"full_name": GITHUB_REPOSITORY, "html_url": f"https://github.com/{GITHUB_REPOSITORY}"}
    tool.files = {"docs/keys.md": "# Keys\nThey rotate nightly."}
    releases = tool.lists["releases"] = []
    for number in range(1, items // 12):
        add_issue(tool, 2 * number)
        add_pull(tool, 2 * number + 1)
        tool.commits.insert(0, _github_commit(f"Retry {number} times, for #{2 * number}", tool.commits[:1]))
        if number % _RELEASE_EVERY == 0:
            tag = f"v2.{number}.0"
            tool.tags[tag] = tool.commits[0]["sha"]
            releases.insert(0, sample("github/release")["release"] | {"id": number, "tag_name": tag, "name": tag})
    tool.too_large = {tool.commits[1]["sha"]}
    # Commits that only a tag reaches, enough of them to take more than one step.
    for number in range(items // 3):
        parents = tool.other_commits[:1] or tool.commits[-1:]
        tool.other_commits.insert(0, _github_commit(f"Backport fix {number}", parents))
    tool.tags["v1.9.0"] = tool.other_commits[0]["sha"]
    return tool


def _github_commit(message: str, parents: list[dict[str, Any]]) -> dict[str, Any]:
    patch = f"@@ -1 +1 @@\n-# Nothing yet\n+# {message}"
    return {
        "sha": gitlab_project.digest(message),
        "commit": {"message": message, "author": _AUTHOR, "committer": _AUTHOR},
        "parents": [{"sha": parent["sha"]} for parent in parents],
        "files": [{"filename": "retry.py", "status": "modified", "changes": 2, "patch": patch}],
    }


def gitlab(items: int) -> GitLab:
    """Return a project with issues, merged changes, releases, deployments and a wiki page."""
    project = gitlab_project.Project(31, "acme/shop/checkout")
    project.push("Start the shop")
    project.write_wiki("refunds", "A refund goes back to the card that paid.")
    for number in range(items // 7):
        issue = project.issue(f"Coupon {number} is redeemed twice", confidential=number % _RESTRICTED_EVERY == 0)
        project.note(issue, f"A unique index would stop coupon {number}.")
        project.change(issue, "close")
        branch = f"coupon-{number}"
        head = project.push(f"Lock coupon {number}", branch=branch)
        request = project.merge_request(f"Redeem coupon {number} once", branch)
        project.note(request, "Why a lock?", position={"new_path": "pay/gateway.py"})
        project.approve(request)
        merge = project.push(f"Merge {branch}", merging=[head])
        project.change(request, "merge", merge_commit_sha=merge)
        del project.branches[branch]
        if number % _RELEASE_EVERY == 0:
            project.tag(f"v1.{number}.0", merge)
            project.release(f"v1.{number}.0", "Coupons are redeemed once.")
            project.deploy(merge)
    tool = GitLab(project)
    tool.page_size = 100
    tool.failures = {"/issues/2/notes": 422}
    return tool


def jira(items: int) -> jira_api.Jira:
    """Return a site whose issues are discussed and finished."""
    tool = jira_api.Jira()
    site = tool.history
    for number in range(1, items // 4):
        security = None if number % _RESTRICTED_EVERY else {"id": "1", "name": "Top Team"}
        issue = site.create(number, security=security)
        site.edit(issue, status=jira_api.STATUSES["Doing"])
        for attempt in range(3):
            site.comment(issue, f"Attempt {attempt}, as in PAY-{number // 2}")
        site.edit(issue, status=jira_api.STATUSES["Live"], resolution={"name": "Done"})
    return tool


def pagerduty(items: int) -> PagerDuty:
    """Return an account whose incidents are acknowledged, annotated and resolved."""
    tool = PagerDuty()
    account = tool.history
    for number in range(items // 4):
        incident = account.trigger(number)
        account.set_status(incident, "acknowledged")
        for worker in range(3):
            account.annotate(incident, f"Restarted worker {worker} for case {number}")
        account.set_status(incident, "resolved")
    tool.refused = {"/incidents/Q2CHECKOUT/log_entries": 403}
    return tool


def linear(items: int) -> linear_api.Linear:
    """Return a workspace with a project, and finished issues of a public team and a private one."""
    tool = linear_api.Linear()
    plan = linear_api.project("plan", linear_api.ENG)
    tool.add(plan, linear_api.update("news", plan))
    done = {"name": "Done", "type": "completed"}
    for number in range(items // 2):
        team = linear_api.ENG if number % _RESTRICTED_EVERY else linear_api.SEC
        issue = linear_api.issue(f"issue-{number}", team, identifier=f"{team['key']}-{number}")
        finishing = {"createdAt": at(14), "actor": linear_api.ADA, "fromState": issue["state"], "toState": done}
        issue |= {"state": done, "updatedAt": at(14), "history": [finishing]}
        tool.add(issue, linear_api.comment(f"comment-{number}", issue=issue))
    return tool


def sentry(items: int) -> sentry_api.Sentry:
    """Return an organization whose errors have notes. Half of them are resolved."""
    tool = sentry_api.Sentry()
    for number in range(items // 3):
        notes = [sentry_api.note(f"{number}0{index}", f"Looking at host {index}", at(13)) for index in range(2)]
        issue = sentry_api.issue(number, firstSeen=at(12), lastSeen=at(12), activity=notes)
        if number % 2:
            resolving = {"type": "set_resolved", "dateCreated": at(14), "user": sentry_api.ADA}
            issue |= {"status": "resolved", "activity": [resolving, *notes]}
        tool.add(issue)
    tool.broken = {"5503": (422, {})}
    return tool
