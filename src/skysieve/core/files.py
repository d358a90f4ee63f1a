"""Outputs that appear whole or not at all, and never in the place of an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from skysieve.core.errors import SkysieveError

PathLike = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would destroy an input."""
    sources = [Path(each) for each in inputs if isinstance(each, str | os.PathLike)]
    sources = [source for source in sources if source.exists()]
    targets = [Path(each) for each in outputs if each is not None]
    for index, target in enumerate(targets):
        place = target.resolve()
        if not place.parent.is_dir():
            raise SkysieveError(f"{target}: the folder {target.parent} does not exist; make it.")
        if not os.access(place.parent, os.W_OK):
            raise SkysieveError(f"{target}: the folder {place.parent} is not writable.")
        if any(place == other.resolve() for other in targets[:index]):
            raise SkysieveError(f"{target} is named for two outputs; give each its own name.")
        for source in sources:
            nested = place.is_relative_to(source.resolve()) or place in source.resolve().parents
            if nested or (place.exists() and place.samefile(source)):
                raise SkysieveError(
                    f"{target} would overwrite the input {source}; choose another output name."
                )


def make_folder(path: PathLike) -> Path:
    """The folder for a run's outputs, made if it is not there."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SkysieveError(f"The folder {path} could not be made: {error.strerror}.") from error
    return Path(path)


_waiting: ContextVar[ExitStack | None] = ContextVar("waiting", default=None)


@contextmanager
def all_or_none() -> Iterator[None]:
    """Hold back every output written in the block until the whole block has succeeded."""
    if _waiting.get():
        yield
        return
    with ExitStack() as stack:
        stack.callback(_waiting.reset, _waiting.set(stack))
        yield


@contextmanager
def written_whole(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` if the block succeeds.

    The caller makes a file or a folder there. An existing folder is replaced only by a folder,
    and the caller must first have checked that it holds nothing of the user's.
    """
    with ExitStack() as own:
        yield own.enter_context(_replacing(path))
        if waiting := _waiting.get():
            waiting.enter_context(own.pop_all())


@contextmanager
def _replacing(path: PathLike) -> Iterator[Path]:
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".skysieve-", dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            yield draft
            if draft.is_dir() and target.is_dir():
                target.rename(Path(scratch) / f"{target.name}.replaced")
            elif target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise SkysieveError(f"{path} could not be written: {error.strerror or error}.") from error
