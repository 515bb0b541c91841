"""Running the shares of a timed job side by side, each in an invocation of the function `jobs`."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import boto3

from backstory.aws.clients import CONFIG, calling_aws
from backstory.aws.environment import required


class LambdaFanOut:
    """The `FanOut` on AWS. It does not wait for the shares."""

    @cached_property
    def _lambda(self) -> Any:
        return boto3.client("lambda", config=CONFIG)

    @property
    def width(self) -> int:
        return int(required("FAN_OUT_WIDTH"))

    def run(self, job: str, shares: Sequence[Sequence[str]]) -> None:
        """Invoke the function once for each share."""
        for share in shares:
            payload = json.dumps({"job": job, "share": share})
            with calling_aws():
                self._lambda.invoke(FunctionName=required("JOBS_FUNCTION"), InvocationType="Event", Payload=payload)
