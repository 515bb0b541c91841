"""Runs the job that a schedule or a timer names."""

from typing import Any

from aws_lambda_powertools import Tracer
from aws_lambda_powertools.metrics import MetricUnit
from aws_lambda_powertools.utilities.typing import LambdaContext

from backstory.aws.services import AwsServices
from backstory.aws.staying_active import answers_pings
from backstory.aws.telemetry import BACKLOG_AGE, logger, metrics
from backstory.jobs.registry import run_job
from backstory.work import enrichment_queue

tracer = Tracer(patch_modules=["botocore"])
services = AwsServices()


@answers_pings
@logger.inject_lambda_context
@tracer.capture_lambda_handler(capture_response=False)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    """Run the job that the event names. The drain job also reports the backlog's age."""
    run_job(services, event["job"], event.get("share"))
    if event["job"] == "drain":  # it runs for as long as work is pending, and only then
        age = enrichment_queue.backlog_age(services.db, services.clock())
        metrics.add_metric(BACKLOG_AGE, MetricUnit.Seconds, age.total_seconds())
        metrics.flush_metrics()
