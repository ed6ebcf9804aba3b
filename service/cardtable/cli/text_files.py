"""A user's text files: read however an editor or shell saved them, and written whole."""

import os
import sys
from pathlib import Path

import click

from cardtable.text_files import LIKELY, decoded


def read_text(path: str) -> str:
    """The text of a file, or of standard input for "-", with plain line ends."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        text = decoded(data, LIKELY)
    except OSError as error:
        raise click.ClickException(f"Cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise click.ClickException(
            f"Cannot read {path}: it is not text, or is damaged at byte {error.start:,}"
        ) from None
    # Old DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: str, text: str) -> None:
    """If this fails, a file that was there is left as it was."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_text(text, "utf-8")  # A pipe or a device.
            return
        target = Path(path).resolve()
        draft = target.with_name(f".cardtable-{os.getpid()}.tmp")
        try:
            draft.write_text(text, "utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}") from None
