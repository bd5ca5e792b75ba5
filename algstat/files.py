"""Reading and writing users' files."""

import os
import shutil
import tempfile
from pathlib import Path

from algstat.errors import AlgstatError, ParseError, TooLargeError

PathLike = str | os.PathLike[str]


def read_text(path: PathLike, max_bytes: int) -> str:
    """The text of a UTF-8 file of at most `max_bytes`."""
    try:
        if os.path.getsize(path) > max_bytes:
            raise TooLargeError(f"{path} is larger than the limit of {max_bytes:,} bytes")
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise AlgstatError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParseError(f"{path} is not UTF-8 text; save it as UTF-8", line) from None


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write all of `content`, or leave the file as it was."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise AlgstatError(f"cannot write {path}: {error.strerror}") from None
