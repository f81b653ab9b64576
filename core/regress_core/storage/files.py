"""A project's way to and from a file. Its JSON has the fields of `Project`, under their names."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from regress_core.base import Array, Frozen
from regress_core.base.errors import InputError
from regress_core.base.task import Task
from regress_core.project.project import Project, Source
from regress_core.storage.archive import MANIFEST, Archive, Damaged, open_archive, write_archive
from regress_core.storage.checks import check_project
from regress_core.storage.migrations import VERSION, migrate

SUFFIX = ".regress"
FORMAT = "regress-project"


def save_project(
    project: Project,
    path: str | os.PathLike[str],
    task: Task | None = None,
    *,
    private: bool = False,
) -> None:
    """Save atomically. Projects get shared, so only the source's name is kept, not its folders.

    A `private` file, such as one for crash recovery, keeps the whole path.
    """
    try:
        check_project(project)
    except Damaged as fault:
        raise InputError(f"The project cannot be saved: {fault}.") from None
    arrays: list[Array] = []

    def keep(array: Array) -> int:
        arrays.append(array)
        return len(arrays) - 1

    source, origin = project.source, None
    if source.path:
        origin = str(source.path.absolute()) if private else source.path.name
    project = replace(project, source=replace(source, origin=origin))
    (document,) = layout().dump_python((project,), context=keep)
    heading = {"format": FORMAT, "version": VERSION}
    write_archive(Path(path), heading | document, arrays, task or Task())


def load_project(
    path: str | os.PathLike[str], task: Task | None = None, *, private: bool = False
) -> Project:
    """Raises an `InputError` with the cause if the file is damaged, oversized or newer.

    The source is looked for beside the project. Only a `private` file may point anywhere else.
    """
    path = Path(path)
    with open_archive(path, task or Task()) as archive:
        document = _up_to_date(archive, path.name)
        try:
            (project,) = layout().validate_python((document,), context=archive.array)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"][1:]))
            raise Damaged(f"“{place}” in {MANIFEST} is wrong ({fault['msg']})") from None
        check_project(project)
    origin = _find_source(project.source.origin, path, private)
    return replace(
        project, source=Source(origin, project.source.options, notes=project.source.notes)
    )


def table_name(path: Path) -> str:
    """What a project is about, without loading its data."""
    with open_archive(path, Task()) as archive:
        return str(_up_to_date(archive, path.name)["sheet"]["original"]["name"])


@cache
def layout() -> TypeAdapter[tuple[Project]]:
    """The JSON's layout. In a tuple, since pydantic will not configure a bare dataclass."""
    return TypeAdapter(tuple[Project], config=Frozen.model_config)


def _up_to_date(archive: Archive, name: str) -> dict[str, Any]:
    document = archive.manifest()
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(f"{name} is not a Regress project: its {MANIFEST} is of another kind.")
    version = document.pop("version", None)
    if not isinstance(version, int) or version < 1:
        raise Damaged("it has no valid format version")
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer Regress, in format {version}; this one reads formats "
            f"up to {VERSION}. Update Regress to open it."
        )
    return migrate(document, version)


def _find_source(stored: Path | str | None, project_path: Path, private: bool) -> Path | None:
    if not stored:
        return None
    # A Windows path is split at both kinds of slash, and after a drive.
    source = Path(stored) if private else project_path.parent / PureWindowsPath(stored).name
    return source.absolute() if os.path.isfile(source) else None  # noqa: PTH113 (never raises)
