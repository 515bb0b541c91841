"""Who created a file, who deleted it, and what usually changes with it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from backstory.graph import ancestry
from backstory.history.code import companions, coverage, files, renames
from backstory.history.code.renames import what_became_of
from backstory.recall.context import Answer, SearchContext, refusal
from backstory.recall.execute import ordered
from backstory.recall.execute.sources import Sources
from backstory.recall.plan.filters import OfKind
from backstory.recall.reply import GroupValue
from backstory.store import items
from backstory.store.item_summary import summarize, titled
from backstory.text.phrases import counted, day, listed, uncited

_ASK_WHO = {"who", "whom", "whose", "person", "author", "developer", "engineer", "contributor"}
_ASK_WHEN_OR_WHY = {"when", "date", "why"}
_OF_A_MOVE = {"where", "rename", "renamed", "move", "moved", "called", "name", "named", "become", "became"}
_LOOK_BACK = {"from", "old", "former", "formerly", "previous", "previously", "original", "originally", "before"}
_MOST_TOLD = 5
_MOST_GROUPS = 50


def created(context: SearchContext) -> Answer:
    """Name the commit that created a file, under whichever name it had then."""
    tx = context.tx
    readable = context.in_its_projects
    fitting = files.fitting(tx, readable, context.plan.paths[0])
    if fitting.doubt:
        return refusal(f"{fitting.doubt} Ask again with more of the path, or the project.")
    if not fitting.files:
        return _earliest(context, None)
    file = fitting.files[0]
    steps = renames.lineage(tx, readable, ancestry.graph(tx), file)
    if not steps or steps[-1].old_path:
        gap = coverage.of_diffs(tx, replace(readable, projects=[file.project_id] if file.project_id else None)).gap
        return _earliest(context, f"Its creation is not recorded, so it may have had an earlier name. {gap or ''}")

    origin = steps[-1]
    commits = items.load(tx, readable, (step.id for step in steps))
    commit = commits[origin.id]
    under = f", as {origin.path}," if origin.path != file.path else ""
    sources = Sources()
    sentence = f"{commit.author or 'Someone'} created {file.path}{under} on {day(origin.at, context.zone)}"
    lines = [sources.cite(f"{sentence}, with {titled(summarize(commit))}", origin.id)]
    for step in reversed(steps[:-1]):
        lines.append(sources.cite(f"It was moved to {step.path} on {day(step.at, context.zone)}", step.id))
    if earlier := renames.earlier_file(tx, readable, origin):
        sentence = f"An earlier file had been at that path since {day(earlier.at, context.zone)}"
        lines.append(sources.cite(sentence, earlier.id))
    new_path = None
    if not file.is_present and (gone := renames.departure(tx, readable, file)):
        new_path = gone.path if gone.old_path else None
        lines.append(sources.cite(f"It was {what_became_of(gone)} on {day(gone.at, context.zone)}", gone.id))
    statement = f"Followed {file.path} back through its renames on the default branch."
    results = sources.results(context)
    value = _asked_for(context.question.text, commit.author, new_path=new_path, old_path=steps[0].old_path)
    return Answer("\n".join(lines), statement, results, value=value, searched=file.changes, is_computed=True)


def deleted(context: SearchContext) -> Answer:
    """Name the commit that deleted a file, or moved it away."""
    tx = context.tx
    readable = context.in_its_projects
    fitting = files.fitting(tx, readable, context.plan.paths[0])
    candidates = [*fitting.files, *fitting.passed_over]
    departed = [
        (file, gone) for file in candidates if not file.is_present and (gone := renames.departure(tx, readable, file))
    ]
    statement = f"Looked for the commit that deleted or moved {fitting.given} on the default branch."
    if not departed and (arrival := _moved_here(context, fitting.files)):
        return arrival
    if not departed:
        gap = coverage.of_diffs(tx, readable).gap
        return Answer(uncited(f"No recorded change deleted or moved {fitting.given}. {gap or ''}".strip()), statement)
    sources = Sources()
    commits = items.load(tx, readable, (gone.id for _, gone in departed))
    lines = []
    for file, gone in departed[:_MOST_TOLD]:
        commit = commits[gone.id]
        by = f"by {commit.author or 'someone'} on {day(gone.at, context.zone)}"
        lines.append(
            sources.cite(f"{file.path} was {what_became_of(gone)} {by}, with {titled(summarize(commit))}", gone.id)
        )
    first = departed[0][1]
    new_path = first.path if first.old_path else None
    value = _asked_for(context.question.text, commits[first.id].author, new_path=new_path, old_path=None)
    return Answer("\n".join(lines), statement, sources.results(context), value=value, is_computed=len(departed) == 1)


def _moved_here(context: SearchContext, fitting: Sequence[files.File]) -> Answer | None:
    """Name the commit that gave a file its present path. None means that it has had no other."""
    tx = context.tx
    readable = context.in_its_projects
    steps = renames.lineage(tx, readable, ancestry.graph(tx), fitting[0]) if len(fitting) == 1 else []
    if not (steps and steps[0].old_path):
        return None
    move = steps[0]
    commit = items.load(tx, readable, [move.id])[move.id]
    by = f"by {commit.author or 'someone'} on {day(move.at, context.zone)}"
    sources = Sources()
    sentence = f"{move.path} is still there. It was moved from {move.old_path} {by}, with {titled(summarize(commit))}"
    line = sources.cite(sentence, move.id)
    return Answer(
        line, f"Followed {move.path} back through its renames on the default branch.", sources.results(context)
    )


def _asked_for(question: str, author: str | None, *, new_path: str | None, old_path: str | None) -> str | None:
    """Return the answer's value: a path if the question is about a move, and otherwise who made the commit."""
    words = set(re.findall(r"[\w./-]*\w", question.lower()))
    if words & _ASK_WHO or not words & _OF_A_MOVE:
        return author
    if words & _ASK_WHEN_OR_WHY:
        return None
    return old_path if words & _LOOK_BACK else new_path


def changed_with(context: SearchContext) -> Answer:
    """Name the files that are most often in the same commit as a file or folder."""
    path = context.plan.paths[0]
    found = companions.of_selected(context.tx, context.selection)
    statement = (
        f"Counted the other files in the latest {counted(found.commits, 'commit')} of {path} on the default branch, "
        f"leaving out merges and those of over {companions.MOST_FILES_IN_A_COMMIT} files."
    )
    if not found.together:
        text = f"No file has changed together with {path} more than once, in {counted(found.commits, 'commit')}."
        return Answer(uncited(text), statement, searched=found.commits, is_computed=True)
    (first, count), *others = found.together[: context.plan.limit or _MOST_TOLD]
    text = f"{first} changes most often with {path}: in {count:,} of its latest {counted(found.commits, 'commit')}."
    if others:
        text += f"\nThen {listed(f'{other} ({times:,})' for other, times in others)}."
    groups = [GroupValue(key=other, value=times) for other, times in found.together[:_MOST_GROUPS]]
    return Answer(uncited(text), statement, value=first, groups=groups, searched=found.commits, is_computed=True)


def _earliest(context: SearchContext, doubt: str | None) -> Answer:
    """Give the first commit that touched a folder, or a file whose creation is not recorded."""
    first = context.plan.changed(operation="list", order="oldest", limit=1).narrowed(OfKind(kind=["commit"]))
    found = ordered.answer(context.following(first))
    if doubt and found.results:
        return replace(found, answer=f"{found.answer}\n{uncited(doubt.strip())}", total=None, is_computed=False)
    return found
