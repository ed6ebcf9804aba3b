"""The bytes of a user's file as text, however an editor or a shell saved it."""

# Each of these announces itself with a byte-order mark, or is UTF-8, which nothing else resembles.
CERTAIN = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
# cp1252 is Notepad's "ANSI". In another code page only names and descriptions come out wrong.
LIKELY = (*CERTAIN, "utf-16-le", "utf-16-be", "cp1252")


def decoded(data: bytes, encodings: tuple[str, ...]) -> str:
    """Raises UnicodeDecodeError. Read a secret only as `CERTAIN`, since a wrong guess is silent."""
    import chardet  # Loading it takes 0.1 s, and most replicas read no file.

    found = chardet.detect(
        data.replace(b"\x1a", b" "),  # A final Ctrl-Z would make a short file look binary.
        max_bytes=len(data) + 1,
        include_encodings=encodings,
        no_match_encoding=None,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"
    text = data.decode(encoding)
    if "\0" in text:
        at = data.index(0)
        raise UnicodeDecodeError(encoding, data, at, at + 1, "text holds no NUL")
    return text
