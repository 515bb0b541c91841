"""The releases' fixtures, and what is asked of them. `test_recording.py` makes one. Old ones are never rewritten."""

import gzip
import json
from hashlib import sha256
from pathlib import Path

from backstory.db.connection import application_role
from tests.support.webhooks import ROOT
from tests.upgrade.usage import CACHE_AGAIN

FOLDER = Path(__file__).with_name("releases")
QUESTIONS = [
    "why are people signed out",
    "what did Ada do last week",
    "status of shop#2 on 4 March",
    "is ENG-42 in production?",
    "gateway timeout",
]


def fixtures():
    """Return the files of the releases, the oldest first."""
    return sorted(FOLDER.glob("*.json.gz"), key=lambda file: [int(each) for each in file.name.split(".")[:3]])


def read(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def load(connection, dump):
    """Put a release's database into an empty one."""
    role = application_role(connection)
    connection.execute(f"create role {role}; grant {role} to current_user")
    connection.execute(dump.replace("APPLICATION_ROLE", role))


def answers(team):
    """What an answer rests on, and not its wording or the order of its tail, which may improve."""
    replies = (team.search(each) for each in QUESTIONS)
    told = [[each["total"], each["results"][0]["id"], [state["value"] for state in each["states"]]] for each in replies]
    return [
        *told,
        team.status()["observations"],
        [each["item"]["id"] for each in team.get("/v1/story?ref=ENG-42")["timeline"]],
    ]


def _cited(team, **plan):
    reply = team.post("/v1/search", plan=plan, filters={"projects": ["ledger"]})
    return sorted(result["id"] for result in reply["results"])


def _dismissed(team):
    report = team.post("/v1/check", **CACHE_AGAIN, with_dismissed=True)
    return [finding["id"] for finding in report["dismissed_findings"]]


def _fields(team, path, name, *fields):
    return sorted([each[field] for field in fields] for each in team.get(path)[name])


def _seen_by_a_member(team, *words):
    member = team.member()
    return [bool(member.found(word, mode="fast", strategy="keyword")) for word in words]


# A fixture holds the values of those that its release had. So one that is released is never changed or renamed.
FACTS_IN_AN_EXPORT = {
    "the commit that added a name": lambda team: _cited(team, operation="added", text="RECEIPT_LIMIT"),
    "the commits of a moved file": lambda team: _cited(team, operation="list", where={"path": ["receipts.py"]}),
    "what is new in a release": lambda team: _cited(team, operation="list", where={"releases": {"new_in": "v1.0.0"}}),
    "a check's dismissed findings": _dismissed,
    "a private channel's message": lambda team: team.found("Heron", mode="fast", strategy="keyword"),
    "what a member finds": lambda team: _seen_by_a_member(team, "vendors", "Heron", "salaries"),
    "the digests' schedules": lambda team: _fields(team, "/v1/digest-schedules", "schedules", "period"),
}
FACTS = FACTS_IN_AN_EXPORT | {
    "the sealed secrets": lambda team: {name: team.services.vault.get(name) for name in team.services.vault.names("")},
}
FACTS_OF_CONNECTIONS = {
    "the sources' troubles": lambda team: sorted(
        [source["provider"], *(trouble["kind"] for trouble in source["troubles"])]
        for source in team.get("/v1/sources/health")["sources"]
    ),
}


def facts(team, askers, names):
    """Return the value of each of these facts that `askers` knows."""
    return {name: askers[name](team) for name in names if name in askers}


def migrations():
    return {
        path.name: sha256(path.read_bytes()).hexdigest()
        for path in sorted((ROOT / "layers/core/backstory/db/migrations").iterdir())
    }
