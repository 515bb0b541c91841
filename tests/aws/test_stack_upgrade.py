"""Updating a deployment of an earlier release.

A release's fixture holds its data stack, with one reader, and what has state in its application stack.
With RECORD_RELEASE set to a version, that version's fixture is written.
"""

import json
import os
from pathlib import Path

import pytest
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from tests.support.template import REGION

FOLDER = Path(__file__).parent
WITH_STATE = ("AWS::Logs::LogGroup", "AWS::SQS::Queue", "AWS::SNS::Topic", "AWS::StepFunctions::StateMachine")
WITH_STATE += ("AWS::Scheduler::ScheduleGroup", "AWS::ApiGatewayV2::Api")


@pytest.fixture(params=sorted(FOLDER.glob("stacks-*.json")), ids=lambda file: file.stem)
def released(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def updated(with_reader_and_model):
    return with_reader_and_model


def replacing_properties(type_):
    """Name the properties whose change may replace a resource, by CloudFormation's own schema."""
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(REGION, type_).schema
    paths = schema.get("createOnlyProperties", []) + schema.get("conditionalCreateOnlyProperties", [])
    return {path.split("/")[2] for path in paths}


def replaced(old_resources, new_resources):
    """List what an update would delete or replace."""
    found = []
    for id_, old in old_resources.items():
        new = new_resources.get(id_)
        if not new or new["Type"] != old["Type"]:
            found.append(id_)
            continue
        for name in replacing_properties(old["Type"]):
            if old["Properties"].get(name) != new.get("Properties", {}).get(name):
                found.append(f"{id_}.{name}")
    return found


def exports(stack):
    return {each["Export"]["Name"]: each["Value"] for each in stack["Outputs"].values() if "Export" in each}


def recorded(name, stack):
    """Return what a release's fixture keeps of a stack."""
    resources = {
        id_: {"Type": each["Type"], "Properties": each.get("Properties", {})}
        for id_, each in stack["Resources"].items()
        if each["Type"] in WITH_STATE or (name == "BackstoryData" and each["Type"] != "AWS::CDK::Metadata")
    }
    return {"Resources": resources, "Exports": exports(stack)}


@pytest.mark.parametrize("stack", ["BackstoryData", "Backstory"])
def test_an_update_replaces_nothing_that_has_state(released, updated, stack):
    assert replaced(released[stack]["Resources"], updated.stacks[stack]["Resources"]) == []


def test_an_update_keeps_every_export_that_the_old_application_imports(released, template):
    assert released["BackstoryData"]["Exports"].items() <= exports(template.stacks["BackstoryData"]).items()


def test_a_recording_holds_all_that_earlier_ones_do(released, updated):
    fixture = {name: recorded(name, stack) for name, stack in updated.stacks.items()}

    for name, stack in released.items():
        assert stack["Resources"].keys() <= fixture[name]["Resources"].keys()
    version = os.environ.get("RECORD_RELEASE")
    if version and not (file := FOLDER / f"stacks-{version}.json").exists():
        file.write_text(json.dumps(fixture, indent=1) + "\n")


def test_a_replacement_would_be_noticed():
    old = {"Database": {"Type": "AWS::RDS::DBCluster", "Properties": {}}}
    new = {"Database": {"Type": "AWS::RDS::DBCluster", "Properties": {"KmsKeyId": "ours"}}}

    assert replaced(old, new) == ["Database.KmsKeyId"]
