"""The example questions of the manual are read as it says."""

import re
from typing import get_args

import pytest

from backstory.recall.plan.model import Plan
from tests.support.manual.examples import PAGES, blocks, calls_of
from tests.support.manual.pages import DOCS
from tests.support.parsing import in_words, plan, reading

PAGE = (DOCS / "questions.md").read_text()
ROWS = re.findall(r"^\| ([^|]+) \| `(\w+)` \|", PAGE, re.MULTILINE)
EXAMPLES = [(question, operation) for questions, operation in ROWS for question in questions.split("; ")]
PARTLY_READ = re.findall(r"^\| ([^|]+) \| ([^|]+) \|$", PAGE.partition("| Ask | Not used |")[2], re.MULTILINE)
FOLLOW_UPS = re.findall(r'"(.+?)"', re.search(r"lean on the last question: (.+?)\. Send", PAGE, re.DOTALL)[1])
TIMES = re.split(r",\s", re.search(r"in the asker's zone: (.+?)\. ", PAGE, re.DOTALL)[1])
IN_COMMANDS = [
    arguments[1]
    for page in PAGES
    for block in blocks(page)
    for arguments in calls_of("backstory", block.commands)
    if arguments[:1] in (["ask"], ["start"]) and arguments[1:] and " " in arguments[1]
]
IN_THE_README = re.findall(r"(?<!\*)\*([^*]+)\*(?!\*)", PAGES[0].read_text())


@pytest.mark.parametrize(("question", "operation"), EXAMPLES)
def test_an_example_is_read_whole_as_its_operation(question, operation):
    found = reading(question)

    assert (found.plan.operation, found.ignored) == (operation, [])


def test_the_words_that_are_said_to_be_left_out_are():
    assert PARTLY_READ
    assert [(question, ", ".join(reading(question).ignored)) for question, _ in PARTLY_READ] == PARTLY_READ


def test_every_operation_has_an_example():
    operations = set(get_args(Plan.model_fields["operation"].annotation))

    # A stack trace does not fit in a table, so the page tells of it in a sentence.
    assert operations - {operation for _, operation in EXAMPLES} == {"incident"}


def test_no_row_of_the_page_is_passed_over():
    tables = re.findall(r"^\|---.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)

    assert sum(len(rows.splitlines()) for rows in tables) == len(ROWS) + len(PARTLY_READ)


@pytest.mark.parametrize("question", IN_COMMANDS + IN_THE_README)
def test_a_question_on_another_page_is_read_whole(question):
    previous = plan("who merged the most in April") if question.startswith("and ") else None
    found = reading(" ".join(question.split()), previous)

    assert found.plan.operation not in ("unsupported", "unclear")
    assert found.ignored == []


@pytest.mark.parametrize("follow_up", FOLLOW_UPS)
def test_a_follow_up_changes_the_last_question_and_keeps_its_person(follow_up):
    first = plan("Ada's latest PR")
    found = reading(follow_up, first)

    assert found.ignored == []
    assert found.plan != first
    assert "Ada" in in_words(found.plan)


@pytest.mark.parametrize("time", TIMES)
def test_a_time_narrows_a_question(time):
    found = reading(f"how many PRs were opened {time}")

    assert (found.plan.operation, found.plan.text, found.ignored) == ("count", None, [])
    assert found.plan != plan("how many PRs were opened")


@pytest.mark.parametrize(
    ("said", "question", "meant"),
    [
        ('"Last week" is the calendar', "commits last week", "from 2 March 2026 to 8 March 2026"),
        ('"the past week" is seven days', "commits in the past week", "4 March"),
        ('"Stale" is open, and quiet for 30', "stale issues", "30 days"),
    ],
)
def test_a_word_has_the_sense_that_the_page_gives_it(said, question, meant):
    assert said in PAGE
    assert meant in in_words(plan(question))


def test_the_words_that_the_page_on_asking_calls_unused_are():
    row = re.search(r"`scope.ignored` \|(.*)", (DOCS / "ask.md").read_text())[1]
    unused = re.findall(r'"(.+?)"', row)

    assert unused
    for words in unused:
        assert reading(f"how many PRs were opened {words}").ignored == words.split()[-1:]
