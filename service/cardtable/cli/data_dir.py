"""The folder in which `cardtable dev` keeps its Redis files, its archive and its credentials."""

import os
import secrets
from pathlib import Path

import click

from cardtable.text_files import CERTAIN, decoded

DEFAULT_DATA_DIR = Path(".cardtable")
DEV_TENANT = "dev"


def archive_url(data_dir: Path) -> str:
    return f"sqlite:///{data_dir.resolve() / 'archive.sqlite'}"


def saved_api_key(data_dir: Path) -> str | None:
    return _saved(data_dir / "api-key")


def lasting_credentials(data_dir: Path) -> tuple[str, str]:
    """The API key and the token secret. Makes the folder if need be, and may raise OSError."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(data_dir.iterdir()):
        (data_dir / ".gitignore").write_text("*\n")
    return _lasting_secret(data_dir / "api-key"), _lasting_secret(data_dir / "token-secret")


def _lasting_secret(path: Path) -> str:
    """The secret in this file, which is made on first use so that it survives restarts."""
    if secret := _saved(path):
        return secret
    secret = secrets.token_hex(24)
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secret + "\n")
    return secret


def _saved(path: Path) -> str | None:
    try:
        return decoded(path.read_bytes(), CERTAIN).strip() or None
    except OSError:
        return None
    except UnicodeError:
        raise click.ClickException(f"{path} is not UTF-8 text: save it so, or delete it") from None
