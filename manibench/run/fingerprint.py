"""Identifies the code behind a result, without importing any of it."""

import ast
import functools
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from manibench.hooks import PROJECT

_NUMERICS = f"{PROJECT}.numerics"
_SITE_FOLDERS = {"site-packages", "dist-packages"}
_PARSED_FILES = 1024


@dataclass(frozen=True)
class Fingerprint:
    """A digest of source files and library versions, and those versions by name."""

    digest: str
    libraries: dict[str, str]


def digest(*values: Any) -> str:
    """A short digest of JSON values, in which 100 and 100.0 are one number."""

    def number(text: str) -> float:
        return int(value) if (value := float(text)).is_integer() else value

    plain = json.loads(json.dumps(values), parse_float=number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]


@functools.cache
def fingerprint(package: str, *modules: str, unused: frozenset[str] = frozenset()) -> Fingerprint:
    """Follow the imports of `modules`, which the installed `package` declares.

    The source counts for that package, and for whatever is not installed in site-packages. Any
    other library counts by its version and those of its requirements. Of manibench itself, only
    the numerics and `modules` count. Comments, docstrings and layout never do, and nor do the
    `unused` modules of a plugin, unless the others import them.
    """
    sources: dict[str, str] = {}
    libraries: set[str] = set()
    pending, seen = list(modules), set()
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        # A plugin may name its own modules in strings, so all of its package counts, once.
        unit = name if top == PROJECT or name in unused else top
        if unit in seen or top in sys.stdlib_module_names:
            continue
        seen.add(unit)
        if top == PROJECT and name not in modules and not name.startswith(_NUMERICS):
            continue
        if (root := locate(top)) is None:
            continue
        owners = set(_distributions().get(top, ()))
        if owners and not owners & {package, PROJECT} and _is_installed(root):
            libraries |= owners
            continue
        whole = top != PROJECT and unit == top and root.submodule_search_locations
        for module, path in _package_files(root) if whole else _module_file(unit):
            if module not in sources and (module not in unused or module == name):
                sources[module], imports = _parse(module, path.read_bytes())
                pending.extend(imports)
    versions = _versions(libraries)
    return Fingerprint(digest(sources, versions, sys.version_info[:2]), versions)


def file_digest(path: Path) -> str:
    """A digest of a file's content, or of all the files in a folder."""
    digests = {}
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        with file.open("rb") as stream:
            name = file.relative_to(path).as_posix()
            digests[name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digest(digests)


def locate(name: str) -> ModuleSpec | None:
    """Where a module is, be it installed or in the working directory."""
    parent, _, leaf = name.rpartition(".")
    if parent:
        folders = getattr(locate(parent), "submodule_search_locations", None)
        return PathFinder.find_spec(leaf, list(folders)) if folders else None
    try:
        return find_spec(name) or PathFinder.find_spec(name, [str(Path.cwd())])
    except ValueError:
        return None


def forget() -> None:
    """Look at the files afresh, in a process that outlives an edit."""
    PathFinder.invalidate_caches()
    fingerprint.cache_clear()


_distributions = functools.cache(metadata.packages_distributions)


def _is_installed(spec: ModuleSpec) -> bool:
    places = spec.submodule_search_locations or [spec.origin or ""]
    return all(_SITE_FOLDERS.intersection(Path(place).parts) for place in places)


def _module_file(name: str) -> Iterator[tuple[str, Path]]:
    spec = locate(name)
    if spec and spec.origin and (path := Path(spec.origin)).is_file():
        yield (f"{name}.__init__" if path.stem == "__init__" else name), path


def _package_files(spec: ModuleSpec) -> Iterator[tuple[str, Path]]:
    suffixes = tuple(suffix for suffix in all_suffixes() if suffix != ".pyc")
    for folder in map(Path, spec.submodule_search_locations or ()):
        for path in folder.rglob("*"):
            if path.name.endswith(suffixes) and path.is_file():
                yield ".".join((spec.name, *path.relative_to(folder).with_suffix("").parts)), path


@functools.lru_cache(_PARSED_FILES)
def _parse(module: str, content: bytes) -> tuple[str, list[str]]:
    try:
        tree = ast.parse(content)
        imports = list(_imports(tree, module.rpartition(".")[0]))
        content = ast.dump(_without_docstrings(tree)).encode()
    except (SyntaxError, ValueError, ImportError):
        # A compiled module, or a fault that the run itself will report.
        imports = []
    return hashlib.sha256(content).hexdigest(), imports


def _without_docstrings(tree: ast.Module) -> ast.Module:
    def is_text(node: ast.AST) -> bool:
        return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

    blocks = [tree.body]
    while blocks:
        block = blocks.pop()
        block[:] = [statement for statement in block if not is_text(statement)]
        blocks += [body for node in block if (body := getattr(node, "body", None))]
    return tree


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            base = resolve_name("." * level + (module or ""), package)
            yield base
            yield from (f"{base}.{alias.name}" for alias in names)
        case ast.Call(
            func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(value=str(name))],
        ):
            yield name
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imports(child, package)


def _versions(libraries: Iterable[str]) -> dict[str, str]:
    versions: dict[str, str] = {}
    pending = list(libraries)
    while pending:
        if (found := _describe(pending.pop())) and found[0] not in versions:
            name, version, requirements = found
            versions[name] = version
            pending.extend(requirements)
    return dict(sorted(versions.items()))


@functools.cache
def _describe(library: str) -> tuple[str, str, list[str]] | None:
    try:
        about = metadata.metadata(library)
    except metadata.PackageNotFoundError:
        return None
    lines = (line for line in about.get_all("Requires-Dist", []) if "extra ==" not in line)
    needed = [r.name for r in map(Requirement, lines) if not r.marker or r.marker.evaluate()]
    return about["Name"], about["Version"], needed
