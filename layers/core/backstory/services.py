"""What the code below the edges is given to work with. `AwsServices` and `LocalServices` each provide it."""

from collections.abc import Sequence
from typing import Protocol

from backstory.db import Database
from backstory.models import Embedder
from backstory.ports import Clock, FanOut, Inbox, Pipeline, Runner, Secrets, SlackDispatcher, Timers, Vault
from backstory.settings import Settings


class Services(Protocol):
    """All that an edge provides. They are properties so that a Lambda function builds only those it uses."""

    @property
    def clock(self) -> Clock:
        """Tells the time. Use it rather than the system's, so that tests can move it."""

    @property
    def db(self) -> Database:
        """The database, for reading and writing."""

    @property
    def reader(self) -> Database:
        """The database for searches: a replica where there is one, and otherwise `db`."""

    @property
    def embedder(self) -> Embedder:
        """The deployment's embedding model. A workspace may have chosen another."""

    @property
    def embedding_key(self) -> str | None:
        """The key to the deployment's embedding service, if it needs one."""

    @property
    def inbox(self) -> Inbox:
        """The webhook deliveries, and their queue."""

    @property
    def secrets(self) -> Secrets:
        """The sources' webhook secrets."""

    @property
    def vault(self) -> Vault:
        """The other secrets, such as a workspace's tokens."""

    @property
    def settings(self) -> Settings:
        """The deployment's settings."""

    @property
    def chat_key(self) -> str | None:
        """The key to the deployment's chat model, if it needs one."""

    @property
    def timers(self) -> Timers:
        """Runs timed jobs."""

    @property
    def fan_out(self) -> FanOut:
        """Runs the shares of a timed job side by side."""

    @property
    def pipeline(self) -> Pipeline:
        """Enriches queued items."""

    @property
    def slack_dispatcher(self) -> SlackDispatcher:
        """Has Slack's requests answered in the background."""

    @property
    def runner(self) -> Runner:
        """Runs long tasks."""

    @property
    def public_url(self) -> str | None:
        """The address at which others reach this deployment, if it is known."""

    @property
    def host_problems(self) -> Sequence[str]:
        """What an admin has to fix on the machine itself, such as a full disk."""
