"""Finding the built-in suite and a user's own files, and loading them into a Behave runner."""

import re
import traceback
from functools import cache
from pathlib import Path

import behave.runner
from behave.configuration import Configuration
from behave.model_type import FileLocation
from behave.runner import Context, ModelRunner
from behave.runner_util import FileLocationParser, load_step_modules, parse_features

from llmaccept.errors import CannotRun
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.gherkin import parse_file, shown
from llmaccept.suite.runner.internals import replace_file_parser
from llmaccept.userfiles import read_text

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel has the suite inside the package. A clone has it beside it.
ROOT = _PACKAGE / "_suite" if (_PACKAGE / "_suite").is_dir() else _PACKAGE.parent
CATALOGUE = ROOT / "features"


@cache
def in_catalogue(filename: str) -> bool:
    return Path(filename).resolve().is_relative_to(CATALOGUE)


def locate(paths: tuple[str, ...]) -> list[FileLocation]:
    """Feature files, each perhaps with a line. Paths into the catalogue work from any folder."""
    locations: dict[tuple[Path, int | None], None] = {}
    for given in paths:
        location = FileLocationParser.parse(given)
        path = Path(location.filename)
        if not path.exists() and path.parts[:1] == ("features",) and len(path.parts) > 1 and (ROOT / path).exists():
            path = ROOT / path
        if not path.exists() and re.match(r"https?:|[^/]*:[^/]*@", location.filename, re.IGNORECASE):
            raise CannotRun("A server's address goes after --url.")
        if not path.exists():
            raise CannotRun(f"There is no file or folder {path}.")
        files = sorted(path.rglob("*.[fF][eE][aA][tT][uU][rR][eE]")) if path.is_dir() else [path]
        if location.line and not (path.is_file() and location.line <= len(read_text(path).rstrip().split("\n"))):
            raise CannotRun(f"{path} has no line {location.line}.")
        if not files:
            raise CannotRun(f"There is no .feature file in {path}.")
        locations |= {(file.resolve(), location.line): None for file in files}
    order = {file: place for place, (file, _) in reversed(list(enumerate(locations)))}
    return [FileLocation(str(file), line) for file, line in sorted(locations, key=lambda pair: order[pair[0]])]


def read_features(paths: tuple[str, ...]) -> list[behave_types.Feature]:
    replace_file_parser(parse_file)
    return list(parse_features(locate(paths)))


@cache
def load_steps(folder: Path) -> None:
    try:
        load_step_modules([str(folder)])
    except Exception as error:  # whatever a user's module raises
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).resolve().parent == folder
        ]
        place = f"{shown(Path(frames[-1].filename))}:{frames[-1].lineno}" if frames else shown(folder)
        raise CannotRun(f"{place}: cannot load these steps. {type(error).__name__}: {error}") from None


def step_folders(paths: tuple[str, ...]) -> list[Path]:
    """The built-in steps, and any `steps` folder in, beside or above the features, up to the named folder's parent."""
    folders = [ROOT / "steps"]
    for given in paths:
        for file in (Path(location.filename) for location in locate((given,))):
            named = Path(FileLocationParser.parse(given).filename).resolve()
            top = (named if named.is_dir() else file.parent).parent
            folders += [parent / "steps" for parent in file.parents if parent.is_relative_to(top)]
    # A clone's steps are the built-in ones again, also when this package was installed from it.
    own = [folder for folder in dict.fromkeys(folders[1:]) if not (folder.parent / "llmaccept" / "suite").is_dir()]
    return [folder for folder in dict.fromkeys([folders[0], *own]) if folder.is_dir()]


@cache
def load_runner(paths: tuple[str, ...]) -> behave_types.Runner:
    for folder in step_folders(paths):
        load_steps(folder)
    config = Configuration(["--no-capture", "--no-capture-hooks", "--no-logcapture", "--no-summary"], load_config=False)
    config.reporters = []
    runner: behave_types.Runner = ModelRunner(config, read_features(paths), behave.runner.the_step_registry)
    runner.context = Context(runner)
    return runner
