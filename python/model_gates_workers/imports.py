"""Prints, as JSON, what decides a worker's outputs, and imports none of it.

`imports.py --script FILE` follows that script's imports. `imports.py NAME...` takes the names of packages.
"""

from __future__ import annotations

import sys

# The modules beside this file must not stand in for installed ones.
if __name__ == "__main__" and sys.path and sys.path[0].endswith("model_gates_workers"):
    del sys.path[0]

import ast
import json
import os
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path


def imported_by(file: Path) -> Iterator[tuple[int, str]]:
    """Each module that it may import, after the number of dots that lead its name."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{alias.name}".strip(".")) for alias in node.names)


def files_of(module: str, folder: Path) -> Iterator[Path]:
    for part in module.split("."):
        folder = folder / part
        yield from (file for file in (folder / "__init__.py", folder.with_name(f"{part}.py")) if file.is_file())


def follow(script: Path) -> tuple[list[Path], set[str]]:
    """The script's own modules, and the top-level names of all others."""
    files, others = [script], set()
    for file in files:
        for dots, module in imported_by(file):
            own = list(
                files_of(module, Path(os.path.normpath(file.joinpath(*[".."] * dots))) if dots else script.parent)
            )
            files.extend(one for one in own if one not in files)
            if not own and not dots:
                others.add(module.split(".")[0])
    return files[1:], others


@cache
def distributions() -> dict[str, list[str]]:
    # It reads every installed package's list of files, and came with Python 3.10.
    return dict(getattr(metadata, "packages_distributions", dict)())


def versions_of(name: str) -> dict[str, str]:
    """Empty for a package that is not installed. A build's label, as in 2.5.1+cpu, differs between machines."""
    try:
        return {name: metadata.version(name).split("+")[0]}
    except metadata.PackageNotFoundError:
        return {}


def is_foreign(module: str) -> bool:
    """Whether it can be imported, and is neither Python's own nor this package's."""
    spec = None if module in ("model_gates", "model_gates_workers", "__main__") else find_spec(module)
    if spec is None or spec.origin in ("built-in", "frozen"):
        return False
    if module in getattr(sys, "stdlib_module_names", ()):
        return False
    # Python 3.9 has no such list.
    place = Path(spec.origin or "")
    installed = {"site-packages", "dist-packages"} & set(place.parts)
    return bool(installed) or not place.is_relative_to(Path(os.__file__).parent)


def versions_behind(module: str) -> dict[str, str]:
    return versions_of(module) or {
        name: version for one in distributions().get(module, []) for name, version in versions_of(one).items()
    }


def main(arguments: list[str]) -> None:
    files: list[Path] = []
    if arguments[0] == "--script":
        files, modules = follow(Path(arguments[1]).absolute())
        found = {module: versions_behind(module) for module in sorted(modules) if is_foreign(module)}
        found = {"": {"python": ".".join(map(str, sys.version_info[:2]))}, **found}
    else:
        found = {name: versions_of(name) for name in arguments}
    answer = {
        "versions": {name: version for one in found.values() for name, version in one.items()},
        "files": sorted(map(str, files)),
        "unversioned": [module for module, one in found.items() if not one],
    }
    print("\n" + json.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1:])
