"""The packages that a service installs, pinned to the instructor's versions so that the grades agree."""

import re
import sys
import zipfile
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..errors import UserError
from ..exercise.base import Exercise
from ..exercise.interface import GradingKey

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "platform_machine": "x86_64"}
WHEEL = r"bayesgrade-[\w.+-]+\.whl"


def pins(exercise: Exercise, key: GradingKey, more: Iterable[str] = (), extra: str = "") -> list[str]:
    """A pinned requirement for all that bayesgrade, `more`, the exercise and this key need on Linux."""
    wanted = [Requirement(f"bayesgrade[{extra}]"), *map(_named, more)]
    known = {canonicalize_name(Requirement(line).name) for line in _closure(wanted)}
    given = _packages([*exercise.starter_code(), *_code(key)], needed_modules(key))
    for name in sorted((given | _packages(exercise.solution_code())) - known - {"bayesgrade"}):
        if _from_index(name):
            wanted.append(Requirement(name))
        elif name in given:  # by its bare name, the service might fetch someone else's package
            raise UserError(f"{name} was not installed from an index. Say where it is: --with '{name} @ URL'")
    return _closure(wanted)


def needed_modules(key: GradingKey) -> list[str]:
    """Those that the exercise declares."""
    return [*key.preload, *key.requires]


def python_range(lines: Iterable[str]) -> str:
    """The patch releases of this Python that the installed versions of these packages accept, as a specifier."""
    accepted = SpecifierSet()
    for line in lines:
        for installed in metadata.distributions(name=Requirement(line).name):
            accepted &= ",".join(installed.metadata.get_all("Requires-Python", []))
    releases = (f"{PYTHON}.{patch}" for patch in range(sys.version_info.micro))
    return "~=" + next(accepted.filter(releases), f"{PYTHON}.{sys.version_info.micro}")


def _code(key: GradingKey) -> list[str]:
    """What runs besides the notebook: the modules among the data files, and the rules."""
    modules = [data.decode(errors="replace") for name, data in key.files.items() if name.endswith(".py")]
    return [*modules, *key.rules()]


def _closure(requirements: list[Requirement]) -> list[str]:
    """These packages and all that they need, pinned. One that is not installed here keeps its range of versions."""
    wanted, lines, seen = list(requirements), set(), set()
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        if (identity := (name, *sorted(requirement.extras))) in seen:
            continue
        seen.add(identity)
        try:
            installed = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            installed = None
        if not installed or requirement.url:
            lines.add(str(requirement))
        elif name != "bayesgrade":
            lines.add(f"{name}=={Version(installed.version).public}")
        for needed in map(Requirement, (installed and installed.requires) or []):
            extras = ["", *requirement.extras]
            if not needed.marker or any(needed.marker.evaluate(LINUX | {"extra": extra}) for extra in extras):
                needed.marker = None
                wanted.append(needed)
    return sorted(lines)


def _packages(cells: Iterable[str], modules: Iterable[str] = ()) -> set[str]:
    """The installed packages that these cells import, or that these modules belong to."""
    lines = re.findall(r"^[ \t]*(?:from[ \t]+(\S+)[ \t]+import|import[ \t]+([^#\n]+))", "\n".join(cells), re.M)
    modules = [*modules, *(part.strip() for line in lines for part in "".join(line).split(","))]
    owners = _owners()
    return {canonicalize_name(name) for module in modules for name in owners.get(re.split(r"\W", module)[0], [])}


_owners = cache(metadata.packages_distributions)


def _from_index(name: str) -> bool:
    installed = metadata.distribution(name)
    return not installed.read_text("direct_url.json") or (installed.read_text("INSTALLER") or "").strip() == "conda"


def _named(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise UserError(f"--with takes a package such as seaborn==0.13.2, not {text!r}.") from None
    if canonicalize_name(requirement.name) == "bayesgrade":
        raise UserError("--with is for other packages than bayesgrade.")
    if requirement.url:
        _refuse_secrets(requirement.url)
        return requirement
    try:
        version = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        if not any(part.operator == "==" for part in requirement.specifier):
            raise UserError(f"{requirement.name} is not installed here. Install it, or pin it with ==.") from None
    else:
        if not requirement.specifier.contains(version, prereleases=True):
            raise UserError(f"--with {text}: version {version} is installed here, and grades would differ.")
    return requirement


def source(text: str, folder: str) -> tuple[str, dict[str, bytes]]:
    """The line that installs bayesgrade from where the instructor says, and the wheel to put in `folder`, if any."""
    if "://" not in text:
        return _wheel(Path(text), folder)
    _refuse_secrets(text)
    if not re.fullmatch(r"(git\+)?(https|ssh|file)://[^\s#;$]+", text):
        raise UserError(f"{text!r} is not a git URL or a wheel's URL, such as git+https://HOST/bayesgrade.git@TAG")
    if re.search(f"/{WHEEL}$", text):
        return f"bayesgrade @ {text}", {}
    if not re.search(r"@[^@]+$", urlsplit(text).path):
        raise UserError(f"Pin a tag or a commit, so that grades cannot drift: {text}@TAG")
    url = text.removeprefix("git+").replace("file:///", "file://localhost/", 1)  # older pips insist on a host
    return f"bayesgrade @ git+{url}", {}


def _wheel(path: Path, folder: str) -> tuple[str, dict[str, bytes]]:
    if not (re.fullmatch(WHEEL, path.name) and zipfile.is_zipfile(path)):
        raise UserError(
            f"{path} is not a wheel of bayesgrade, which is on no package index. Give a git URL such as "
            "git+https://HOST/bayesgrade.git@TAG, or the file that `bayesgrade ci wheel` writes."
        )
    return f"./{folder}{path.name}", {folder + path.name: path.read_bytes()}


def _refuse_secrets(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise UserError(f"The URL cannot be read: {error}") from None
    if parts.password or parts.query or (parts.username and "ssh" not in parts.scheme):
        raise UserError("The URL may hold a password or token, which students would see. Use a public URL or a wheel.")
