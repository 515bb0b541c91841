"""Slack's channels: their history, and the events that arrive while it is read.

#eng has both. #security is private, and has only a history. The history of #incidents is refused, so what is stored of
it came by events.
"""

import hmac
import random
import time
from contextlib import ExitStack
from queue import SimpleQueue
from urllib.parse import urlsplit

import httpx2

from backstory.db import Transaction
from benchmarks.faults.backfills import Backfill
from benchmarks.faults.part import Part, Target, in_project
from benchmarks.faults.webhooks import Send, Senders
from tests.support.slack import SIGNING_SECRET
from tests.support.slack_workspace import SlackWorkspace

_MESSAGES_IN_A_TALK = 4  # that stay
_MINUTES_OF_A_TALK = 12


class SlackBackfill(Backfill):
    """Installing the app, and having it read its channels."""

    def __init__(self, stack: ExitStack, items: int) -> None:
        talks = items // _MESSAGES_IN_A_TALK // 2
        workspace = SlackWorkspace()
        workspace.page_size = 100
        # A pass looks for deletions in the last week, so the talk ends just before the present.
        workspace.now = int(time.time()) - 60 * _MINUTES_OF_A_TALK * (4 * talks + 1)
        workspace.create("C1", "eng")
        workspace.create("C2", "security", is_private=True)
        workspace.create("C3", "incidents")
        workspace.refusals = {"C3": "access_denied"}
        _talk(workspace, ("C1", "C2"), range(talks))
        workspace.take_events()  # from before the app came
        _talk(workspace, ("C1", "C3"), range(talks, 2 * talks))
        self.events: list[str] = workspace.take_events()
        self.request_paths: SimpleQueue[str] = SimpleQueue()  # one for each run, once the app is installed

        super().__init__(stack, "Slack", workspace, "restricted", "holes")
        self.items = in_project("security")

    def run(self, target: Target) -> None:
        manifest = target.call("POST", "/v1/slack/manifest", {})
        target.call("PUT", "/v1/slack", {"signing_secret": SIGNING_SECRET, "bot_token": "xoxb-test"})
        target.call("POST", "/v1/slack/read", {})
        target.call("POST", "/v1/slack/read", {"channels": ["security"]})
        self.request_paths.put(urlsplit(manifest["settings"]["interactivity"]["request_url"]).path)


class SlackEvents(Part):
    """Messages, replies, edits and deletions. A fifth of the events are repeats."""

    name = "Slack events"
    items = in_project("incidents")
    stores = ("edits",)

    def __init__(self, backfill: SlackBackfill) -> None:
        self._backfill = backfill
        self._events = backfill.events + random.Random(0).sample(backfill.events, len(backfill.events) // 4)
        self._senders = Senders()

    def run(self, target: Target) -> None:
        url = target.url + self._backfill.request_paths.get(timeout=300)
        self._senders.send_all([_signed(url, body) for body in self._events], shuffled=target.is_stormy)
        print(f"  {self.name} were answered: {dict(self._senders.answers)}", flush=True)

    def is_under_way(self, tx: Transaction) -> bool:
        return self._senders.are_under_way()


def _talk(workspace: SlackWorkspace, channels: tuple[str, ...], numbers: range) -> None:
    """Hold a thread for each number in each channel, with an edit and two deletions."""
    for number in numbers:
        for channel in channels:
            thread = workspace.say(channel, f"Shall queue {number} move to SQS, <@UBO>?")
            limit = workspace.say(channel, f"Its limit is {number}", "UBO", thread)
            workspace.edit(channel, limit, f"Its limit is {number}000")
            workspace.delete(channel, workspace.say(channel, f"Wrong thread {number}", thread=thread))
            workspace.say(channel, f"Agreed, as in acme/api#{number}", thread=thread)
            regretted = workspace.say(channel, f"Who broke build {number}?")
            workspace.say(channel, "It was the cache", "UBO", regretted)
            workspace.delete(channel, regretted)


def _signed(url: str, body: str) -> Send:
    def send(http: httpx2.Client) -> httpx2.Response:
        """Sign anew each time, since an old signature is refused."""
        at = int(time.time())
        signature = hmac.digest(SIGNING_SECRET.encode(), f"v0:{at}:{body}".encode(), "sha256").hex()
        headers = {"X-Slack-Request-Timestamp": str(at), "X-Slack-Signature": f"v0={signature}"}
        return http.post(url, content=body, headers=headers)

    return send
