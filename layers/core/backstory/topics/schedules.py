"""Digests that recur. Each sets a timer for its next time, so nothing polls."""

from datetime import date, datetime, time, timedelta, tzinfo
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from backstory.db import Transaction
from backstory.domain.errors import NotFound
from backstory.inputs.fields import Name
from backstory.text.redact import redact_name
from backstory.topics.digest import DigestRequest, Period
from backstory.work.each_workspace import Due

_MONDAY = 0


class NewSchedule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    period: Period = Field("week", description="A week's digest is made on Mondays.")
    hour: int = Field(9, ge=0, le=23, description="In the workspace's time zone.")
    project: Name | None = Field(default=None, description="Cover only this project.")
    person: Name | None = Field(default=None, description="Cover only this person's work.")
    channel: str | None = Field(
        None, pattern=r"^[CG][A-Z0-9]{2,30}$", description="The id of a Slack channel to post to."
    )

    def after(self, now: datetime, zone: tzinfo) -> datetime:
        """Return the first time after `now` at which this digest is due."""
        day = now.astimezone(zone).date()
        while True:
            due_at = datetime.combine(day, time(self.hour), zone)
            if due_at > now and (self.period == "day" or day.weekday() == _MONDAY):
                return due_at
            day += timedelta(days=1)

    def edition(self, made_on: date) -> DigestRequest:
        """Return the request for the digest that is made on a day. Its period ends the day before."""
        return DigestRequest(
            period=self.period, ending=made_on - timedelta(days=1), project=self.project, person=self.person
        )


class Schedule(NewSchedule):
    id: UUID
    next_at: datetime
    last_at: datetime | None


def add(tx: Transaction, new: NewSchedule, next_at: datetime) -> None:
    """Store a schedule. Setting the timer for `next_at` is the caller's duty."""
    statement = """
        insert into digest_schedules (workspace_id, period, hour, project, person, channel, next_at)
        values (%(workspace)s, %(period)s, %(hour)s, %(project)s, %(person)s, %(channel)s, %(next_at)s)
    """
    tx.run(
        statement,
        period=new.period,
        hour=new.hour,
        project=new.project and redact_name(new.project),
        person=new.person and redact_name(new.person),
        channel=new.channel,
        next_at=next_at,
    )


def listed(tx: Transaction) -> list[Schedule]:
    """Return the workspace's schedules, the next that is due first."""
    statement = """
        select id, period, hour, project, person, channel, next_at, last_at from digest_schedules
        where workspace_id = %(workspace)s order by next_at, id
    """
    return tx.rows(Schedule, statement)


def due_workspaces(tx: Transaction) -> list[Due]:
    """Return each workspace that has schedules, with the time of its next digest."""
    return tx.rows(Due, "select workspace_id, due_at from digests_due()")


def advance(tx: Transaction, schedule: Schedule, next_at: datetime) -> None:
    """Record that the digest that was due has been made, and when the next is due."""
    statement = "update digest_schedules set last_at = next_at, next_at = %(next_at)s where id = %(id)s"
    tx.run(statement, id=schedule.id, next_at=next_at)


def remove(tx: Transaction, id_: UUID) -> None:
    """Delete a schedule. Raises NotFound if there is none with this id."""
    if not tx.run("delete from digest_schedules where workspace_id = %(workspace)s and id = %(id)s", id=id_):
        raise NotFound("No digest is scheduled under that id. `backstory digests list` shows them.")
