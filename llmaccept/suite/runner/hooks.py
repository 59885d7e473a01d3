"""Plain `behave`: what environment.py delegates to."""

import shutil
import sys
from collections import Counter
from pathlib import Path

from allure_behave.formatter import AllureFormatter

from llmaccept.errors import CannotRun, suggestion
from llmaccept.quantities import token_count
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.gherkin import parse_file
from llmaccept.suite.runner.internals import replace_file_parser, runner_of
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.run import SuiteRun
from llmaccept.suite.runner.session import Session
from llmaccept.targets.file import TargetArgs

_NAMES = (
    "target",
    "url",
    "model",
    "api",
    "client",
    "api_key_env",
    "upstream",
    "strict",
    "token_ceiling",
    "out",
    "fault",
    "show",
)


class Hooks:
    """Made when Behave loads environment.py, which is before it parses any feature."""

    def __init__(self) -> None:
        self._unreadable: list[str] = []
        self._run: SuiteRun | None = None
        self._copy_to: list[Path] = []
        replace_file_parser(self._parse)

    def _parse(self, filename: str, language: str | None = None) -> behave_types.Feature | None:
        try:
            return parse_file(filename, language)
        except CannotRun as error:
            if {"-d", "--dry-run"} & set(sys.argv):  # no hook will run to report it
                raise SystemExit(str(error)) from None
            self._unreadable.append(str(error))
            return None

    def before_all(self, context: behave_types.Context) -> None:
        runner = runner_of(context)
        self._take_over_allure(runner)
        try:
            run = self._run = SuiteRun(_options(context.config))
        except CannotRun as error:
            raise SystemExit(f"Error: {error}") from None
        features: list[behave_types.Feature] = []
        try:
            self._check_input(context.config)
            server, cases = run.prepare(runner, run.load_target())
            session = Session(runner, server, run.options, run.folder, run.record.results.append)
            run.resources.callback(session.close)
            features = list(session.features(cases, one_by_one=False))
        except CannotRun as error:
            run.record.error = str(error)
            context.config.reporters.clear()  # they would report a run of nothing as a success
        finally:
            runner.features[:] = features

    def after_all(self, context: behave_types.Context) -> None:
        if self._run is None:
            return
        runner = runner_of(context)
        self._run.record.interrupted = runner.aborted
        # Behave exits with 0 when nothing ran, and knows nothing of the verdict.
        runner.hook_failures += bool(self._run.finish())
        for folder in self._copy_to:
            if folder.resolve() != self._run.folder.allure_results.resolve():
                shutil.copytree(self._run.folder.allure_results, folder, dirs_exist_ok=True)

    after_all.capture = False  # type: ignore[attr-defined]  # or Behave swallows the verdict

    def _check_input(self, config: behave_types.Config) -> None:
        for name, count in Counter(name for name, _ in config.userdata_defines or ()).items():
            if count > 1:
                advice = {"api": " Write -D api=chat,messages.", "client": " Write -D client=codex,opencode."}
                raise CannotRun(f"-D {name} is given twice.{advice.get(name, '')}")
        for name, value in config.userdata.items():
            if name not in _NAMES and not name.startswith(("behave.", "AllureFormatter.")):
                raise CannotRun(f'There is no -D name "{name}".{suggestion(name, _NAMES)}')
            if name in ("target", "model") and not value.strip():
                raise CannotRun(f"-D {name} is empty.")
        if self._unreadable:
            raise CannotRun("\n".join(self._unreadable))

    def _take_over_allure(self, runner: behave_types.Runner) -> None:
        """The stock formatter would write each result a second time, uncorrected. Its folder gets a copy instead."""
        for formatter in [each for each in runner.formatters if isinstance(each, AllureFormatter)]:
            self._copy_to.append(Path(formatter.stream_opener.name))
            runner.formatters.remove(formatter)
            formatter.close()


def _options(config: behave_types.Config) -> Options:
    data = config.userdata
    target, apis, clients = data.get("target"), data.get("api"), data.get("client")
    target_args = TargetArgs(
        None if target is None else Path(target),
        data.get("url"),
        data.get("model"),
        () if apis is None else tuple(apis.split(",")),
        data.get("api_key_env"),
        data.get("upstream"),
    )
    tags = [config.tags] if isinstance(config.tags, str) else config.tags or []
    return Options(
        target_args,
        paths=tuple(map(str, config.paths)),
        tags=tuple(filter(None, tags)),
        names=tuple(config.name or ()),
        clients=() if clients is None else (clients,),
        strict=data.getbool("strict"),
        token_ceiling=_token_ceiling(data.get("token_ceiling")),
        out=Path(data.get("out") or "reports"),
        allure_page=False,
        fault=data.get("fault"),
        show=data.getbool("show"),
    )


def _token_ceiling(text: str | None) -> int | None:
    try:
        return None if text is None else token_count(text)
    except ValueError as error:
        raise CannotRun(f"-D token_ceiling: {error}") from None
