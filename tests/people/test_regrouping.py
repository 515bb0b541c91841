"""Regrouping only around a change gives what regrouping everyone gives, and leaves the others alone."""

import random

import pytest

from backstory.domain.sighting import Actor
from backstory.lifecycle import erasure
from backstory.people import identity
from backstory.store import names


def add(tx, team, *actors):
    names.add_identities(tx, dict.fromkeys(actors, team.clock()))
    identity.regroup_if_outdated(tx)


def grouped(tx):
    persons = tx.column("select p::text from persons p order by identity_id")
    return persons, tx.column("select id from suggestions order by id")


def random_actor(rng):
    return Actor(
        rng.choice(["git", "github", "linear"]),
        f"handle-{rng.randrange(12)}",
        name=rng.choice([None, f"Person Number{rng.randrange(8)}"]),
        login=rng.choice([None, None, f"login{rng.randrange(20)}"]),
        email=rng.choice([None, None, f"person.number{rng.randrange(20)}@example.com"]),
        is_bot=rng.random() < 0.03,
    )


@pytest.mark.parametrize("seed", range(3))
def test_after_any_change_regrouping_everyone_changes_nothing(team, seed):
    rng = random.Random(seed)
    with team.services.db.transaction(1) as tx:
        add(tx, team, *(random_actor(rng) for _ in range(20)))
        for _ in range(40):
            one, other = rng.sample(tx.column("select id from identities order by id"), 2)
            match rng.choice(["add", "add", "add", "merge", "split", "bot", "erase"]):
                case "add":
                    add(tx, team, random_actor(rng))
                case "merge":
                    identity.merge(tx, [one], [other])
                case "split":
                    identity.split(tx, [one], [other])
                case "bot":
                    identity.mark_bot(tx, [one], rng.random() < 0.5)
                case "erase":
                    erasure.erase_identities(tx, [one])
            in_steps = grouped(tx)

            identity.regroup(tx)

            assert grouped(tx) == in_steps


def test_a_new_identity_leaves_unrelated_people_alone(team):
    with team.services.db.transaction(1) as tx:
        add(tx, team, Actor("git", "bo", name="Bo Example"), Actor("git", "ada", email="ada@example.com"))
        tx.run("update persons set name = 'as it was'")

        add(tx, team, Actor("linear", "ada", name="Ada Example", email="ada@example.com"))

        assert tx.column("select name from persons order by 1") == ["Ada Example", "Ada Example", "as it was"]
