"""The team that the manual's examples speak of, and what a reader puts in place of their capitals."""

import re
import shlex
from functools import cached_property

from tests.support import debates, slack_export
from tests.support.chat import chat_model
from tests.support.convergence import run_tasks
from tests.support.github_api import connect
from tests.support.importing import import_git
from tests.support.loopback import serving
from tests.support.pull_requests import GitHubWithPulls
from tests.support.slack_workspace import LiveApp
from tests.support.team import event
from tests.support.terminal import Repository
from tests.support.webhooks import jira, whole_story

_KEYS = "\n" * 39 + "def rotate(keys):\n    return keys[-2:]\n"


class SampleTeam:
    """It has the samples of `events/`, and a clone. The rest is made when an example names it, to save time."""

    def __init__(self, team, slack, folder, stack):
        self.team = team
        self._slack = slack
        self._folder = folder
        self._stack = stack
        team.deliver(*whole_story())
        self.repo = Repository(folder / "api")
        self.repo.git("remote", "add", "origin", "https://github.com/acme/api.git")
        self.repo.commit("Rotate keys", {"auth/keys.py": _KEYS, "docs/keys.md": "# Keys\nThey rotate nightly.\n"})
        self.repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
        self.repo.git("switch", "--quiet", "--create", "topic")
        self.repo.commit("Keep three keys", {"auth/keys.py": _KEYS.replace("2", "3")})
        (self.repo.path / "docs/keys.md").write_text("# Keys\nThey rotate hourly.\n")

    def filled_in(self, script):
        """Prepare what a script needs, and return it as a reader would type it."""
        for pattern, prepare in self._needs().items():
            if re.search(pattern, script):
                prepare()
        for pattern, typed in self._typed().items():
            script = re.sub(pattern, lambda match, typed=typed: typed(match[0]), script, flags=re.MULTILINE)
        return script

    def _needs(self):
        return {
            r"slack (read|grant)|--channel": lambda: self._slack_app,
            r"prices": lambda: self.team.send(*debates.REJECTED[:1], *debates.REJECTED[-2:]),
            r"a\.lovelace": lambda: self.team.send(event("a", "Hello", actor={"email": "a.lovelace@example.com"})),
            r"carol|payroll": lambda: self.team.send(
                event("b", "Pay", actor={"login": "carol"}, project="acme/payroll")
            ),
            r"--default-mode": lambda: self._stack.enter_context(chat_model(self.team)),
            r"why \S+:": lambda: import_git(self.team, self.repo),  # a line is traced to a commit, which must be stored
            r"jira": lambda: self.team.deliver(jira()),
            r"comment-10019": lambda: self.team.send(event("comment-10019", "An internal note")),
        }

    def _typed(self):
        return {
            r"\bPATH\b|~/src/api": lambda _: shlex.quote(str(self.repo.path)),
            r"\bQUESTION\b": lambda _: "why do keys rotate?",
            r"\b(REF|OLD)\b": lambda _: self._note,
            r"\bNEW\b": lambda _: self.team.post("/v1/notes", text="Uploads may take a minute")["item"]["id"],
            r"(?<=revoke )ID\b": lambda _: self.team.post("/v1/keys", name="old")["id"],
            r"\bID\b": lambda _: self._github_source,
            r"\bSOURCE\b": lambda _: self.team.hook_path("linear").rpartition("/")[2],
            r"EXPORT\.zip": lambda _: self._slack_export,
            r"--secret -": lambda line: f"{line} <<< a-secret",
            r"backstory (forget|redact)\b": lambda command: f"{command} --yes",
            r"backstory start\b": lambda command: f"{command} --port 0",  # the usual port may be a real server's
            r" --watch\b": lambda _: "",  # it never ends
            r"^backstory import workspace": lambda command: f"BACKSTORY_KEY={self.team.neighbour().key} {command}",
            r"^done$": lambda _: 'done <<< "topic $(git rev-parse HEAD) topic 0"',  # what git tells a pre-push hook
        }

    @cached_property
    def _note(self):
        return self.team.post("/v1/notes", text="The timeout is 45 s")["item"]["id"]

    @cached_property
    def _github_source(self):
        github = GitHubWithPulls(self.team.clock)
        github.url = self._stack.enter_context(serving(github))
        source = connect(self.team, github)
        run_tasks(self.team)
        return source["id"]

    @cached_property
    def _slack_app(self):
        self._slack.create("C0123456", "random")
        self._slack.create("C2", "board", is_private=True)
        return LiveApp(self.team, self._slack, self._slack.url)

    @cached_property
    def _slack_export(self):
        said = slack_export.said("We rotate nightly", slack_export.ts(2))
        private = {"groups.json": [{"id": "G0SEC", "name": "security"}], **slack_export.days("security", said)}
        return str(slack_export.zipped(self._folder / "export.zip", slack_export.export(said) | private))
