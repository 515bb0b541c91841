"""The AWS side of every port. Nothing is built, and nothing is called, until it is used."""

import os
from functools import cached_property, partial

from pydantic import SecretStr

from backstory.aws.connecting import WakingTime, connect
from backstory.aws.fan_out import LambdaFanOut
from backstory.aws.inbox import BucketInbox
from backstory.aws.parameters import CHAT_KEY, DATABASE, EMBEDDING_KEY, Parameters
from backstory.aws.pipeline import StateMachinePipeline
from backstory.aws.runner import StateMachineRunner
from backstory.aws.secrets import ParameterSecrets
from backstory.aws.slack_dispatcher import LambdaSlackDispatcher
from backstory.aws.timers import SchedulerTimers
from backstory.aws.vault import ParameterVault
from backstory.db import Database
from backstory.db.connection import Connection
from backstory.domain.errors import Unavailable
from backstory.models import Embedder, embedder_for
from backstory.ports import Clock, system_clock
from backstory.settings import Settings, load_settings


class AwsServices:
    host_problems = ()  # Aurora's storage grows by itself

    def __init__(self, *, seconds_to_wake: int = 45, clock: Clock = system_clock) -> None:
        self.waking_time = WakingTime(seconds_to_wake, clock)
        self._parameters = Parameters()
        self.clock = clock
        self.db = Database(self._connect)
        reader_host = os.environ.get("BACKSTORY_READER_HOST")
        self.reader = Database(partial(self._connect, reader_host)) if reader_host else self.db
        self.inbox = BucketInbox(clock)
        self.secrets = ParameterSecrets(self._parameters)
        self.vault = ParameterVault(self._parameters)
        self.timers = SchedulerTimers()
        self.fan_out = LambdaFanOut()
        self.slack_dispatcher = LambdaSlackDispatcher()
        self.runner = StateMachineRunner()
        self.pipeline = StateMachinePipeline(self.db, clock)
        self.public_url = os.environ.get("BACKSTORY_PUBLIC_URL")

    @cached_property
    def settings(self) -> Settings:
        return load_settings()

    @property
    def errands(self) -> LambdaSlackDispatcher:
        """The name that `slack_dispatcher` had in 0.1.0."""
        return self.slack_dispatcher

    @errands.setter
    def errands(self, dispatcher: LambdaSlackDispatcher) -> None:
        self.slack_dispatcher = dispatcher

    @property
    def chat_key(self) -> str | None:
        return None if self.settings.chat == "bedrock" else self._parameters.get(CHAT_KEY)

    @cached_property
    def embedder(self) -> Embedder:
        """Build the embedder that the settings name, with its key from Parameter Store."""
        settings = self.settings
        if settings.embedder == "openai" and (key := self.embedding_key):
            settings = settings.model_copy(update={"embedding_key": SecretStr(key)})
        return embedder_for(settings)

    @property
    def embedding_key(self) -> str | None:
        return self._parameters.get(EMBEDDING_KEY)

    def _connect(self, host: str | None = None) -> Connection:
        """Connect to the writer, or to `host`, waiting for a sleeping database to wake."""
        if not (address := self._parameters.get(DATABASE)):
            raise Unavailable("The deployment has yet to set up its database.")
        return connect(address, host=host, seconds=self.waking_time.seconds_left())
