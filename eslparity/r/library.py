"""The packages that an R has."""

import re
from collections.abc import Iterable

from eslparity.errors import InputError
from eslparity.r.home import Installation


def installed_packages(r: Installation) -> set[str]:
    if r.prefix is not None:
        return {path.name for path in (r.prefix / "lib" / "R" / "library").glob("*")}
    from eslparity.r.session import RSession  # which loads numpy

    with RSession(r) as session:
        return set(session.call("installed_packages"))


def require_package_names(packages: Iterable[str]) -> None:
    for package in packages:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", package):
            raise InputError(f"{package!r} is not the name of an R package. Give it as library() takes it.")
