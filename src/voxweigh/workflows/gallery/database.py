"""The gallery's file. Every change is one transaction, so a crash or a full disk undoes only it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from voxweigh.errors import InputError
from voxweigh.files import PathLike
from voxweigh.workflows.batch import system_digest
from voxweigh.workflows.system import System, load_system

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"vxwg")
LOCK_PATIENCE_SECONDS = 120
PAGE_BYTES = 16_384
"""Several voices fit a page, so a search reads few pages and wastes little of them."""
SCHEMA = (
    "CREATE TABLE system (name TEXT NOT NULL, digest TEXT NOT NULL)",
    # `voice` is pooled from the speaker's recordings, and is NULL while that is still to do.
    """CREATE TABLE speakers (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded TEXT NOT NULL UNIQUE, voice BLOB)""",
    "CREATE INDEX unpooled ON speakers (id) WHERE voice IS NULL",
    """CREATE TABLE recordings (
        speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        session TEXT NOT NULL, path TEXT NOT NULL, place TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
        pse_seconds REAL NOT NULL, origin BLOB NOT NULL, speech BLOB NOT NULL)""",
    "CREATE INDEX by_speaker ON recordings (speaker)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
REMEDIES = {
    sqlite3.SQLITE_BUSY: "another program has kept it locked; try again when that has finished",
    sqlite3.SQLITE_FULL: "the disk is full; finished entries are kept, so make room and repeat",
    sqlite3.SQLITE_IOERR: "the disk failed or is full; finished entries are kept, so check it "
    "and repeat",
    sqlite3.SQLITE_NOTADB: "is not a gallery; name a file made by `enroll`, or a new one",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore a copy, or enroll into a new gallery",
}

Database = sqlite3.Connection


@contextmanager
def open_gallery(path: PathLike, *, create: bool = False) -> Iterator[Database]:
    """Failures inside the block become InputError. A new file is its owner's alone."""
    file = Path(path)
    try:
        if create and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(0o600)
        if not file.is_file():
            cause = "is not an ordinary file" if file.exists() else "no such gallery"
            raise InputError(f"{path}: {cause}; name a file made by `enroll`")
        address = f"{file.absolute().as_uri()}?mode=rw"  # Read-only if the file is protected.
    except OSError as error:
        raise InputError(f"{path}: cannot be opened ({error.strerror}); check access") from error
    try:
        with closing(
            sqlite3.connect(address, timeout=LOCK_PATIENCE_SECONDS, isolation_level=None, uri=True)
        ) as database:
            for setting in ("foreign_keys = ON", "secure_delete = ON", f"page_size = {PAGE_BYTES}"):
                database.execute(f"PRAGMA {setting}")
            with transaction(database):
                _check_format(database, path)
            yield database
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) % 256  # The higher bits only refine it.
        remedy = REMEDIES.get(code, f"cannot be used ({error}); check access to it and its folder")
        raise InputError(f"{path}: {remedy}") from error


@contextmanager
def transaction(database: Database, *, writing: bool = False) -> Iterator[None]:
    """Readers see one state throughout. A writer waits its turn before it reads anything."""
    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
    with database:
        yield


def recorded_system(database: Database) -> tuple[str, str] | None:
    """Its name and digest; None for a gallery that was interrupted before it had tables."""
    if not _pragma(database, "application_id"):
        return None
    name, digest = database.execute("SELECT name, digest FROM system").fetchone()
    return name, digest


def gallery_system(database: Database, path: PathLike, asked: PathLike | System | None) -> System:
    """The system that made the gallery, which `asked` must be if it is given."""
    if not (recorded := recorded_system(database)):
        return load_system(asked)
    name, digest = recorded
    system = load_system(name if asked is None else asked)
    if system_digest(system) != digest:
        other = "another version of it" if system.name == name else system.name
        raise InputError(
            f"{path}: was made with the system {name}, and its voices mean nothing to {other}; "
            "use the system that made it, or enroll into a new gallery"
        )
    return system


def prepare(database: Database, path: PathLike, system: System) -> None:
    """Give a new gallery its tables and its system, unless another writer just has."""
    with transaction(database, writing=True):
        if not recorded_system(database):
            if Path(path).stat().st_mode & 0o077:  # It was there already, empty.
                Path(path).chmod(0o600)
            for statement in SCHEMA:
                database.execute(statement)
            database.execute(
                "INSERT INTO system VALUES (?, ?)", (as_text(system.name), system_digest(system))
            )
        gallery_system(database, path, system)


def as_text(name: object) -> str:
    """File and folder names need not be valid text."""
    return str(name).encode(errors="backslashreplace").decode()


def _check_format(database: Database, path: PathLike) -> None:
    found = _pragma(database, "application_id"), _pragma(database, "user_version")
    if found[0] == APPLICATION_ID and found[1] != FORMAT:
        raise InputError(f"{path}: has format {found[1]}, not {FORMAT}; upgrade voxweigh")
    if found[0] != APPLICATION_ID and _pragma(database, "page_count"):
        raise InputError(f"{path}: {REMEDIES[sqlite3.SQLITE_NOTADB]}")


def _pragma(database: Database, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])
