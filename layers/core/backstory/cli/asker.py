"""Who is asking. It is apart from `git.py`, so that a question does not wait for that to be imported."""

import subprocess


def own_address() -> str | None:
    """Return the e-mail address that git has for the user here, which says who "I" is. It needs no repository."""
    try:
        done = subprocess.run(["git", "config", "user.email"], capture_output=True, check=False)
    except OSError:  # git is not installed
        return None
    return done.stdout.decode(errors="replace").strip() or None
