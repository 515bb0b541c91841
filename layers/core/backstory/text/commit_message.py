"""The parts of a git commit message."""

import re

_CO_AUTHOR = re.compile(r"^co-authored-by:([^<>\n]{0,200})<([^<>\s]{1,200})>", re.IGNORECASE | re.MULTILINE)
_REVIEWER = re.compile(
    r"^(?:reviewed|acked|approved)-by:([^<>\n]{0,200})(?:<([^<>\s]{1,200})>)?", re.IGNORECASE | re.MULTILINE
)
_TRAILER = re.compile(r"^(?:[a-z-]{2,30}-by|change-id):.*$", re.IGNORECASE | re.MULTILINE)
_MERGE = re.compile(r"Merge pull request (#\d+) from \S+$")
_ANY_MERGE = re.compile(
    r"Merged? (?:pull request|PR \d|(?:remote-tracking )?branch(?:es)? '|(?:tag|commit) '"
    r"|[\w./-]{0,200}#\d|\S+ into \S+$)"
)
_DECORATION = re.compile(r"^(?:\[[^\]\n]{1,60}\] ?)+|(?: ?\([#!]\d{1,9}\)){1,5}$")
_CHERRY_PICKED = re.compile(r"cherry[ -]picked from(?: commit)?:? ([0-9a-f]{7,64})\b", re.IGNORECASE)
_NUMBER_IN_TITLE = re.compile(r"\(([#!]\d{1,9})\)$|^Merge (?:pull request |PR )?[\w./-]{0,200}(#\d{1,9})\b")
_REVERTING = re.compile(
    r"^(?:This )?reverts (?:commit [0-9a-f]{7,64}|[\w./-]{0,200}#\d{1,9})\b[.,]?", re.I | re.MULTILINE
)
_PARTLY = re.compile(r"\bpart(?:ly|ial|ially|s? of)\b", re.IGNORECASE)
_CHANGE_ID = re.compile(r"^Change-Id: (I[0-9a-f]{40})$", re.MULTILINE)


def split_message(message: str) -> tuple[str, str]:
    """Return the subject line and the body."""
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    return subject.strip(), body.strip()


def co_authors(message: str) -> list[tuple[str, str]]:
    """Return the name and e-mail address in each Co-authored-by trailer."""
    return list(dict.fromkeys((name.strip(), email) for name, email in _CO_AUTHOR.findall(message)))


def reviewers(message: str) -> list[tuple[str, str]]:
    """Return the name and e-mail address in each Reviewed-by, Acked-by or Approved-by trailer. Either may be empty."""
    return list(dict.fromkeys((name.strip(), email) for name, email in _REVIEWER.findall(message)))


def without_trailers(body: str) -> str:
    """Return a body without its sign-offs, which say nothing of the change and make unrelated commits alike."""
    return _TRAILER.sub("", body).strip()


def is_trailer(line: str) -> bool:
    """Say whether a line is a sign-off or the like."""
    return _TRAILER.match(line) is not None


def merged_title(title: str, body: str) -> str | None:
    """Return the title of the pull request that a commit merged, which GitHub puts first in the body, if any."""
    if not _MERGE.match(title):
        return None
    return body.partition("\n")[0].strip() or None


def headline(title: str, body: str) -> str:
    """Return the title to show. For a merge commit it is the pull request's own, the first line of the body."""
    merge = _MERGE.match(title)
    first_line = body.partition("\n")[0].strip()
    return f"{first_line} (merge of {merge[1]})" if merge and first_line else title


def is_worded_as_a_merge(title: str) -> bool:
    """Say whether a commit's title is one that git or a forge gives to a merge."""
    return _ANY_MERGE.match(title) is not None


def bare_title(title: str) -> str:
    """Return a title without what a backport or a squash adds to it, such as "[2.x]" and "(#12)"."""
    return _DECORATION.sub("", title).casefold()


def cherry_picked_from(body: str) -> list[str]:
    """Return the hashes of the commits that a message says it is a copy of."""
    return _CHERRY_PICKED.findall(body)


def change_id(body: str) -> str | None:
    """Return the id by which Gerrit knows a change in all its versions, if the message has one."""
    match = _CHANGE_ID.search(body)
    return match[1] if match else None


def pull_request_number(title: str) -> str | None:
    """Return the number, such as "#12", of the pull request that a merge or a squashed commit says it is."""
    match = _NUMBER_IN_TITLE.search(title)
    return (match[1] or match[2]) if match else None


def is_whole_revert(title: str, body: str) -> bool:
    """Say whether a message is worded as git and GitHub word a revert, and does not say that it is partial."""
    is_worded_so = title.lower().startswith(("revert", "reapply")) or _REVERTING.search(body) is not None
    return is_worded_so and not _PARTLY.search(title.partition('"')[0])


def reason_of_revert(body: str) -> str:
    """Return what a revert's message says beyond what git wrote into it."""
    own_words = re.sub(r" ?reversing\s+changes made to [0-9a-f]{7,64}\.", "", _REVERTING.sub("", body))
    lines = [line for line in without_trailers(own_words).splitlines() if not line.lstrip("* ").startswith("Revert ")]
    return " ".join(" ".join(lines).split())
