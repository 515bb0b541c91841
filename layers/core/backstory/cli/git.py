"""Running git."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from backstory.cli.remotes import Remote, read_remote
from backstory.domain.errors import InvalidInput, Misconfigured

_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set when we are called from a hook
_NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}  # the first is known only from git 2.45 on
_SETTINGS = ("-c", "log.showSignature=false", "-c", "log.showRoot=true")


class GitFailed(InvalidInput):
    """git ended with an error."""


class Git:
    """Runs git in one folder. Raises `InvalidInput` if that is not in a repository.

    Unless it `may_fetch`, a command that needs what a partial clone lacks fails.
    """

    def __init__(self, path: Path, *, may_fetch: bool = True) -> None:
        self.path = path.expanduser()
        self._may_fetch = may_fetch
        if not self.path.is_dir():
            raise InvalidInput(f"{path} is not a folder. Give the path of a git repository.")
        self.run("rev-parse", "--git-dir")

    def run(self, *arguments: str, stdin: str = "", may_fail: bool = False) -> str:
        """Return what git prints. If it fails, raise `InvalidInput` with its reason, unless it `may_fail`."""
        with self.stream(*arguments, stdin=stdin, may_fail=may_fail) as output:
            return output.read().decode(errors="replace")

    @contextmanager
    def stream(self, *arguments: str, stdin: str = "", may_fail: bool = False) -> Iterator[IO[bytes]]:
        """Give what git prints while it runs, to be read to its end. A failure is raised afterwards, as by `run`."""
        # With pipes in place of these files, git and its reader could each wait for the other.
        with TemporaryFile() as given, TemporaryFile() as complaints:
            given.write(stdin.encode(errors="surrogateescape"))
            given.seek(0)
            with self._start(arguments, given, complaints) as process:
                assert process.stdout is not None  # noqa: S101 - it is a pipe
                try:
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            if process.returncode and not may_fail:
                complaints.seek(0)
                reason = complaints.read().decode(errors="replace").strip().removeprefix("fatal: ")
                raise GitFailed(f"{self.path}: {reason}")

    def setting(self, name: str) -> str:
        """Return the value of one of git's settings, or nothing."""
        return self.run("config", "--get", name, may_fail=True).strip()

    def own_file(self, name: str) -> Path:
        """Return the place of one of git's own files or folders, such as `objects`."""
        with self.stream("rev-parse", "--git-path", name) as output:
            return (self.path / os.fsdecode(output.read().removesuffix(b"\n"))).resolve()

    def root(self) -> Path:
        """Return the top folder of the working tree. In a bare repository, it is the folder that was given."""
        return (self.path / self.run("rev-parse", "--show-cdup").removesuffix("\n")).resolve()

    def prefix(self) -> str:
        """Return the folder's path from the repository's root, with a final slash; nothing at the root."""
        return self.run("rev-parse", "--show-prefix").rstrip("\n")

    def remote_names(self) -> list[str]:
        """Return the names of the remotes, with `origin` first."""
        return sorted(self.run("remote").split(), key=lambda name: name != "origin")

    def remote(self) -> Remote | None:
        """Return the first remote that is on a server, trying `origin` first; None if there is none."""
        for name in self.remote_names():
            written = read_remote(self.setting(f"remote.{name}.url"))
            # `insteadOf` may turn a good address into a mirror's, as well as a shorthand into a good address.
            if written and written.has_pages:
                return written
            rewritten = read_remote(self.run("remote", "get-url", "--", name, may_fail=True).strip())
            if remote := rewritten or written:
                return remote
        return None

    def project_name(self) -> str:
        """Return the remote's path, such as acme/api; or else the name of the repository's folder."""
        if remote := self.remote():
            return remote.path
        folder = (self.path / self.run("rev-parse", "--git-common-dir").removesuffix("\n")).resolve()
        if folder.name == ".git":
            folder = folder.parent
        return folder.name.removesuffix(".git")

    def _start(self, arguments: Sequence[str], stdin: IO[bytes], stderr: IO[bytes]) -> "subprocess.Popen[bytes]":
        command = ["git", "-C", str(self.path), *_SETTINGS, *arguments]
        try:
            return subprocess.Popen(
                command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=self._environment()
            )
        except FileNotFoundError:
            raise Misconfigured("git is not installed, or not on PATH.") from None

    def _environment(self) -> Mapping[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        return inherited if self._may_fetch else inherited | _NO_FETCHING
