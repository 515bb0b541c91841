"""When a name entered or left the code."""

from dataclasses import replace

from backstory.graph import ancestry
from backstory.history.code import coverage, names
from backstory.history.code.names import NameHistory, Use
from backstory.recall.context import Answer, SearchContext, refusal
from backstory.recall.execute import ordered
from backstory.recall.execute.sources import Sources
from backstory.recall.plan.filters import Mentions, OfKind
from backstory.store import items
from backstory.store.item_summary import summarize, titled
from backstory.text.phrases import counted, day, uncited

_MOST_OTHER_PROJECTS = 3
_LONGEST_MENTION = 200


def answer(context: SearchContext) -> Answer | None:
    """Name the commit that first added a name, or removed the last of it. None means that it is just a word."""
    name = context.plan.text or ""
    uses = names.uses(context.tx, context.selection, name)
    is_a_word = name.isalpha() and name[1:].islower()
    if is_a_word and not 0 < len(uses) < names.MOST_DIFFS:
        return None
    if len(uses) >= names.MOST_DIFFS:
        return refusal(f"{name} is in too many changes to follow. Give a longer name, or a project or a path.")
    covered = coverage.of_diffs(context.tx, context.selection)
    if covered.has_none:
        # A search finds a reason more often than the first message that has the name does.
        return None if context.plan.read_for == "reason" else _by_messages(context, covered.gap or "")
    uses = names.with_unread_deletions(context.tx, context.in_its_projects, uses)
    histories = names.histories(ancestry.graph(context.tx), uses)
    if name.isalpha() and name.islower() and all(each.occurrences > 0 for each in histories):
        return None  # the word is still in use, so it is something else that has gone
    statement = (
        f"Counted {name} in the lines that {counted(covered.commits, 'commit')} added and removed, merges aside."
    )
    found = Answer("", statement, searched=covered.commits)
    sources = Sources()
    if histories:
        lines, found.is_computed = _account(context, histories[0], sources)
        others = [each.added for each in histories[1 : 1 + _MOST_OTHER_PROJECTS] if each.added]
        lines += [_told(context, sources, "In another project, it was added", each) for each in others]
    else:
        lines = [uncited(f"No recorded change added or removed {name}. Generated and vendored files are not read.")]
    if covered.gap:
        lines.append(covered.gap)
        found.is_computed = False
    found.answer = "\n".join(lines)
    found.results = sources.results(context)
    return found


def _account(context: SearchContext, history: NameHistory, sources: Sources) -> tuple[list[str], bool]:
    """Return the lines on a name in one project, and whether the first surely answers the question."""
    name = context.plan.text
    is_gone = history.occurrences <= 0
    if context.plan.operation == "removed" and history.last_removed and is_gone:
        lines = [_told(context, sources, f"{name} was removed", history.last_removed)]
        if history.added:
            lines.append(_told(context, sources, "It had been added", history.added))
        return lines, True
    if context.plan.operation == "removed":
        # A merge may have dropped lines, which no commit's own diff shows.
        lines = [uncited(f"{name} seems to be still in the code, in {counted(history.occurrences, 'place')}.")]
        if history.added:  # if it is the new name of something, this is the renaming
            lines.append(_told(context, sources, "It was added", history.added))
        if history.last_removed:
            lines.append(_told(context, sources, "A use of it was last removed", history.last_removed))
        return lines, False
    if history.added is None:
        return [uncited(f"{name} was there before the recorded changes begin.")], False
    lines = [_told(context, sources, f"{name} was added", history.added)]
    if history.last_removed and is_gone:
        lines.append(_told(context, sources, "It was removed", history.last_removed))
    return lines, True


def _told(context: SearchContext, sources: Sources, start: str, use: Use) -> str:
    """Finish a sentence with who made a commit, when, and in which file."""
    commit = items.load(context.tx, context.selection.unfiltered, [use.id])[use.id]
    by = f" by {commit.author}" if commit.author else ""
    text = f"{start}{by} on {day(use.at, context.zone)}, in {use.path}, with {titled(summarize(commit))}"
    if not use.has_landed:
        text += ", which has not reached the default branch"
    return sources.cite(text, use.id)


def _by_messages(context: SearchContext, gap: str) -> Answer:
    """Say that diffs are not recorded, and give the first or last commit whose message has the name."""
    plan = context.plan
    name = plan.text or ""
    is_added = plan.operation == "added"
    mentions = plan.changed(operation="list", text=None, order="oldest" if is_added else "newest", limit=1)
    mentions = mentions.narrowed(OfKind(kind=["commit"]), Mentions(mentions=name[:_LONGEST_MENTION]))
    found = ordered.answer(context.following(mentions))
    apology = uncited(f"When {name} {'entered' if is_added else 'left'} the code is not known. {gap}")
    return replace(
        found, answer=f"{apology}\n{found.answer}" if found.results else apology, total=None, is_computed=False
    )
