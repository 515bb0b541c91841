"""The functions, and what each may reach. The memory is in the data stack, and outlives this one."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import aws_cdk as cdk
from aws_cdk import aws_ssm as ssm
from constructs import Construct

from backstory.aws.parameters import CHAT_KEY, DATABASE, EMBEDDING_KEY, OPERATOR_KEY, SOURCES, VAULT
from backstory.receive import webhook_path
from backstory.slack.receiving import request_path
from infra.concurrency import Concurrency
from infra.data import DataStack
from infra.functions import Function, shared_layer
from infra.gateway import Gateway
from infra.inbox import RECORD_SECONDS, Inbox
from infra.layer import ROOT
from infra.monitoring import Monitoring
from infra.options import Options
from infra.pipeline import Pipeline
from infra.schedules import Schedules
from infra.tasks import Tasks


class ApplicationStack(cdk.Stack):
    def __init__(self, scope: Construct, name: str, options: Options, data: DataStack, layer_folder: Path) -> None:
        super().__init__(scope, name, description="Backstory's API, capture pipeline and schedules")
        self._options = options
        self._data = data
        self._concurrency = Concurrency.of(options)
        self._layer = shared_layer(self, layer_folder)
        migrate = Function(self, "migrate", options, self._layer, data.network, seconds=840)
        self._migration = self._migrate(migrate)

        receive = Function(self, "receive", options, self._layer, network=None, seconds=10)
        api = self._with_database("api", seconds=29)
        record = self._with_database("record", seconds=RECORD_SECONDS)
        lease = self._with_database("lease", seconds=900)  # it builds the vector graph
        enrich = self._with_database("enrich", seconds=300)
        jobs = self._with_database("jobs", seconds=600)

        slack = self._with_database("slack", seconds=180)
        task = self._with_database("task", seconds=840)

        inbox = Inbox(self, data.export_value(data.bucket.bucket_name), options.kms_key_arn)
        inbox.receives(receive)
        inbox.records(record, self._concurrency.recorders)
        inbox.replays(api)
        inbox.redacts(task)
        inbox.sweeps(jobs)
        pipeline = Pipeline(self, name, lease, enrich, self._concurrency)
        tasks = Tasks(self, name, task)
        schedules = Schedules(self, name, jobs)
        writers = (api, record, jobs, task, slack)
        grants: list[tuple[Callable[[Function], None], Sequence[Function]]] = [
            (schedules.sets_timers, (*writers, lease, enrich, migrate)),
            (pipeline.started_by, (*writers, lease)),
            (tasks.started_by, (api, record, jobs, task)),
            (inbox.erases, writers),
            (self._embeds, (api, enrich, jobs, task, slack)),
            (self._chats, (api, enrich, jobs, slack)),
            (lambda each: self._parameter(each, f"{VAULT}slack/", "Get"), (jobs, slack, record)),
            (lambda each: self._parameter(each, f"{VAULT}channels/", "Get"), (receive, task)),
        ]
        for grant, functions in grants:
            for function in functions:
                grant(function)
        self._parameter(receive, SOURCES, "Get")
        self._parameter(receive, f"{VAULT}refusals/", "Get", "Put")
        self._parameter(api, SOURCES, "Get", "Put", "Delete")
        self._parameter(api, VAULT, "Get", "Put", "Delete", "List")
        self._parameter(jobs, f"{VAULT}feeds/", "Get", "Put", "List")
        self._parameter(jobs, f"{VAULT}feeds", "List")
        self._parameter(task, f"{VAULT}feeds/", "Get", "Put")
        self._parameter(record, f"{VAULT}feeds/", "Get")  # an invitation to a Slack channel starts a backfill
        self._parameter(record, f"{VAULT}channels/", "Get", "Put")  # a channel's id can change
        receive.allow(["lambda:InvokeFunction"], slack.arn)
        receive.set({"BACKSTORY_SLACK_FUNCTION": slack.arn})
        for function in (api, slack):
            if options.address:
                function.set({"BACKSTORY_PUBLIC_URL": options.address})
            if data.reader_parameter:
                function.set({"BACKSTORY_READER_HOST": self._published(data.reader_parameter)})
        jobs.set(options.environment("retention_days"))
        jobs.allow(["lambda:InvokeFunction"], jobs.arn)  # with each share of the sources to poll
        jobs.set({"BACKSTORY_FAN_OUT_WIDTH": str(self._concurrency.pollers)})

        gateway = Gateway(
            self, options, default=api, posts={path("{source_id}"): receive for path in (webhook_path, request_path)}
        )
        monitoring = Monitoring(self, options, gateway, inbox, (pipeline, tasks), jobs, task)
        monitoring.watch_throttling(receive, api)
        if data.cluster_parameter:
            monitoring.watch_database(self._published(data.cluster_parameter), options.min_acu, options.max_acu)
        if options.monthly_budget:
            monitoring.watch_spending(options.monthly_budget)
        cdk.CfnOutput(self, "Url", value=options.address or gateway.api.api_endpoint)
        cdk.CfnOutput(self, "GatewayUrl", value=gateway.api.api_endpoint)
        cdk.CfnOutput(self, "OperatorKeyParameter", value=f"{options.parameters}/{OPERATOR_KEY}")
        cdk.CfnOutput(self, "AlarmTopic", value=monitoring.topic.topic_arn)

    def _published(self, parameter: str) -> str:
        """Return a value that the data stack has put in Parameter Store. Each deployment reads it anew."""
        return ssm.StringParameter.value_for_string_parameter(self, parameter)

    def _migrate(self, function: Function) -> cdk.CustomResource:
        """Have `function` set the database up during each deployment."""
        function.allow(["secretsmanager:GetSecretValue"], self._data.owner_secret_arn)
        function.set({"BACKSTORY_DATABASE_SECRET": self._data.owner_secret_arn})
        if self._data.owner_secret_key_arn:
            function.allow_key(self._data.owner_secret_key_arn, "secretsmanager", "kms:Decrypt")
        for name in (DATABASE, OPERATOR_KEY):
            self._parameter(function, name, "Get", "Put")
        return cdk.CustomResource(
            self,
            "Schema",
            resource_type="Custom::Schema",
            service_token=function.resource.function_arn,
            service_timeout=cdk.Duration.minutes(15),
            properties={
                "Latest": max(path.name for path in (ROOT / "layers/core/backstory/db/migrations").iterdir()),
                "Layer": self._layer.layer_version_arn,
                "Database": self._data.owner_secret_arn,
                # CloudFormation calls the function only when a property has changed, and this one always has.
                "DeployedAt": datetime.now(UTC).isoformat(timespec="microseconds"),
            },
        )

    def _with_database(self, name: str, *, seconds: int) -> Function:
        concurrency = self._concurrency.reserved.get(name)
        network = self._data.network
        function = Function(self, name, self._options, self._layer, network, seconds=seconds, concurrency=concurrency)
        function.resource.node.add_dependency(self._migration)  # new code never meets an old schema
        self._parameter(function, DATABASE, "Get")
        if self._data.cluster_parameter:
            # Nothing reads this. A restore changes it, which ends the sandboxes still connected to the old cluster.
            function.set({"DATABASE_CLUSTER": self._published(self._data.cluster_parameter)})
        return function

    def _parameter(self, function: Function, name: str, *verbs: str) -> None:
        """A name that ends in a slash stands for all below it."""
        function.set({"BACKSTORY_PARAMETERS": self._options.parameters})
        actions = ["ssm:GetParametersByPath" if verb == "List" else f"ssm:{verb}Parameter" for verb in verbs]
        arn = self.format_arn(service="ssm", resource=f"parameter{self._options.parameters}/{name}")
        if name.endswith("/"):
            function.allow_under(actions, arn, "These parameters are made at run time.")
        else:
            function.allow(actions, arn)

    def _chats(self, function: Function) -> None:
        options = self._options
        function.set(options.environment(*(name for name in Options.model_fields if name.startswith("chat"))))
        self._parameter(function, f"{VAULT}chat/", "Get")  # workspaces' own keys
        if options.chat == "bedrock":
            models = self.format_arn(service="bedrock", region="*", account="", resource="foundation-model/anthropic.")
            function.allow_under(
                ["bedrock:InvokeModel"], models, "A profile sends each call to a region of its choice."
            )
            for kind in ("inference-profile", "application-inference-profile"):
                profiles = self.format_arn(service="bedrock", resource=f"{kind}/")
                function.allow_under(["bedrock:InvokeModel"], profiles, "A profile reaches only the models granted.")
        elif options.chat:
            self._parameter(function, CHAT_KEY, "Get")

    def _embeds(self, function: Function) -> None:
        options = self._options
        function.set(options.environment("embedder", "embedding_model", "embedding_url", "embedding_width"))
        # Not only the model that is set: through a reindex, the old one serves while the new one is built.
        self._parameter(function, EMBEDDING_KEY, "Get")
        self._parameter(function, f"{VAULT}embed/", "Get")
        titan = self.format_arn(service="bedrock", account="", resource="foundation-model/amazon.titan-embed-")
        function.allow_under(["bedrock:InvokeModel"], titan, "A workspace may move between Titan's versions.")
