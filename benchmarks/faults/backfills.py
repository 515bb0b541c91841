"""The backfills of the connected tools, each against the stand-in that its tests use."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any, ClassVar

from backstory.db import Transaction
from benchmarks.faults import histories
from benchmarks.faults.part import Part, Target, in_project
from tests.support import github_api, gitlab_api, jira_api, pagerduty_api
from tests.support.loopback import Request, serving

_SECONDS_OF_A_SLOW_ANSWER = 0.3
_HAS_SAVED_A_PLACE = """
    select count(*) > 0 from tasks t join feeds f on f.id = t.state ->> 'feed' join sources s on s.id = f.source_id
    where t.kind = 'backfill' and t.status = 'running' and (t.state ->> 'count')::int > 0 and s.provider = %(provider)s
"""


class Backfill(Part):
    """Reading one tool's history from a stand-in, which is served until `stack` closes."""

    # The server takes one step of one task at a time, so this says whose step is in hand.
    _asked_last: ClassVar["Backfill | None"] = None

    def __init__(self, stack: ExitStack, provider: str, tool: Callable[[Request], Any], *stores: str) -> None:
        self.name = f"{provider} backfill"
        self.items = f"o.source = '{provider.lower()}'"
        self.stores = stores
        self.provider = provider.lower()
        self.connection: Mapping[str, str] = {}
        self._tool = tool
        self._has_saved_a_place = False
        self.url: str = stack.enter_context(serving(self._answer))

    def run(self, target: Target) -> None:
        target.call("POST", "/v1/connections", {"provider": self.provider, "api_url": self.url, **self.connection})

    def is_under_way(self, tx: Transaction) -> bool:
        self._has_saved_a_place = tx.value(_HAS_SAVED_A_PLACE, provider=self.provider)
        return self._has_saved_a_place and Backfill._asked_last is self

    def _answer(self, request: Request) -> Any:
        Backfill._asked_last = self
        if self.awaits_a_kill and self._has_saved_a_place:
            time.sleep(_SECONDS_OF_A_SLOW_ANSWER)
        return self._tool(request)


def of_every_tool(stack: ExitStack, items: int) -> Iterator[Backfill]:
    """Yield the backfills of six tools, each of which holds about so many items."""
    github_tool = histories.github(items)
    github = Backfill(stack, "GitHub", github_tool, "diff_lines", "releases", "holes")
    github.connection = {"target": histories.GITHUB_REPOSITORY, "token": github_api.TOKEN}
    github.items = in_project(histories.GITHUB_REPOSITORY)
    github_tool.url = github.url
    yield github

    gitlab = Backfill(stack, "GitLab", histories.gitlab(items), "diff_lines", "releases", "restricted", "holes")
    gitlab.connection = {"target": "acme", "token": gitlab_api.TOKEN, "api_url": f"{gitlab.url}/api/v4"}
    yield gitlab

    jira = Backfill(stack, "Jira", histories.jira(items), "restricted")
    jira.connection = {"target": "all", "token": jira_api.TOKEN, "user": jira_api.USER}
    yield jira

    pagerduty = Backfill(stack, "PagerDuty", histories.pagerduty(items), "holes")
    pagerduty.connection = {"target": "pagerduty", "token": pagerduty_api.KEY}
    yield pagerduty

    linear = Backfill(stack, "Linear", histories.linear(items), "restricted")
    linear.connection = {"target": "acme", "token": "lin_api_key"}
    yield linear

    sentry_tool = histories.sentry(items)
    sentry = Backfill(stack, "Sentry", sentry_tool, "holes")
    sentry.connection = {"target": "acme", "token": "t"}
    sentry_tool.url = sentry.url
    yield sentry
