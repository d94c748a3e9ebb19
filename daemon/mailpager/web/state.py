"""The state that all pages share: the config and the topics as they are on disk now, and one thread."""

from collections.abc import Container, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from mailpager.compose import spacy_models
from mailpager.compose.composer import warm_up
from mailpager.config.file import load_config
from mailpager.config.root import Config
from mailpager.config.toml import state_dir_and_zone
from mailpager.errors import UserError
from mailpager.pipeline import Pipeline
from mailpager.store import lessons, state_folder
from mailpager.store.database import Db, has_store, latest_store
from mailpager.topics.lists.library import Library
from mailpager.web.sampling import Sampler


class Notice(NamedTuple):
    """A notice says on the next page what a button did."""

    text: str
    undo: str = ""  # the address that takes it back


class WebState:
    pipeline: Pipeline

    def __init__(self, config_path: Path) -> None:
        # Every page is made on this thread: the parser and the stemmer are not thread-safe.
        self.thread = ThreadPoolExecutor(max_workers=1)
        self.notices: list[Notice] = []
        self.is_dry_run = False
        self._config_path = config_path
        self._loaded_config = _versions([config_path])
        self._load_config()
        self._loaded_topics = self._topic_versions()
        self._load_topics()

    @property
    def faults(self) -> list[str]:
        """Every page tells of them until they are mended."""
        lists = (f"The topic {name} is left out of these pages: {fault}" for name, fault in self.bad_topics.items())
        return [*filter(None, [self._config_fault]), *lists]

    def load_parsers(self) -> None:
        """Loads the parsers now, so that the first page doesn't wait for them."""
        spacy_models.require(self.config.parsed_languages)
        self.thread.submit(warm_up, self.config.parsed_languages).result()

    def refresh(self) -> None:
        """Takes up what the daemon, an editor or the last request has changed."""
        if (versions := _versions([self._config_path])) != self._loaded_config:
            self._loaded_config = versions
            try:
                self._load_config()
            except UserError as error:
                self._config_fault = f"These pages go by the config as it was before: {error}"
        if (versions := self._topic_versions()) != self._loaded_topics:
            self._load_topics()
            self._loaded_topics = versions
        if state_folder.was_dry_run(self.config.state_dir) != self.is_dry_run:
            # The other store has other mail under the same numbers.
            self.is_dry_run, self.sampler = not self.is_dry_run, Sampler(self.pipeline)
        with suppress(UserError):  # the first page tells of a store that can't be read
            if (taught := lessons.taught_in(self.config.state_dir)) != self.pipeline.taught:
                self.pipeline = self.pipeline.with_taught(taught)
                self.sampler = Sampler(self.pipeline)

    def has_store(self) -> bool:
        return has_store(self.config.state_dir)

    def tell_daemon(self) -> None:
        state_folder.notify(self.config.state_dir, state_folder.TOPICS_CHANGED)

    def store(self) -> AbstractContextManager[Db]:
        return latest_store(self.config.state_dir)

    def take_notices(self) -> list[Notice]:
        notices, self.notices = self.notices, []
        return notices

    def _load_config(self) -> None:
        self.config, self._config_fault = load_config(self._config_path), ""
        _, self.zone = state_dir_and_zone(self._config_path)

    def _load_topics(self) -> None:
        self.bad_topics: dict[str, str] = {}
        try:
            self.pipeline = Pipeline(self.config)
        except UserError:
            self.bad_topics = _bad_topics(self.config)
            self.pipeline = Pipeline(_without_topics(self.config, self.bad_topics))
        self.sampler = Sampler(self.pipeline)

    def _topic_versions(self) -> dict[Path, tuple[int, int]]:
        return self._loaded_config | _versions(self.config.topics_folder.glob("[!.]*"))


def _versions(files: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    found = {file: file.stat() for file in files if file.is_file()}
    return {file: (status.st_ino, status.st_mtime_ns) for file, status in found.items()}


def _bad_topics(config: Config) -> dict[str, str]:
    """Those that someone follows and that can't be loaded, each with its fault."""
    library, faults = Library(config.languages, config.topics_folder, config.topics), {}
    for name in sorted({name for recipient in config.addressees for name in recipient.topics}):
        try:
            library.topic(name)
        except UserError as error:
            faults[name] = str(error)
    return faults


def _without_topics(config: Config, names: Container[str]) -> Config:
    fields = dict(config)
    for table in ("recipients", "teams"):
        fields[table] = tuple(
            each.model_copy(update={"topics": tuple(name for name in each.topics if name not in names)})
            for each in fields[table]
        )
    return Config.model_construct(**fields)  # `model_copy` would keep what the config has cached of its recipients
