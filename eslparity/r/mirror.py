"""How the user's conda or mamba reaches conda-forge."""

import os
from pathlib import Path
from typing import Any

import yaml

from eslparity.errors import InputError

CHANNEL = "conda-forge"


def conda_settings() -> dict[str, Any]:
    """Later files win, in conda's own order, and the environment wins over all."""
    variables = os.environ
    homes = ["/etc/conda", "/var/lib/conda", variables.get("CONDA_ROOT"), variables.get("MAMBA_ROOT_PREFIX")]
    homes += [
        f"{variables.get('XDG_CONFIG_HOME') or '~/.config'}/conda",
        "~/.conda",
        "~",
        variables.get("CONDA_PREFIX"),
    ]
    files = [Path(home, name).expanduser() for home in homes if home for name in (".condarc", "condarc", ".mambarc")]
    files += [Path(variables[name]).expanduser() for name in ("CONDARC", "MAMBARC") if variables.get(name)]
    settings: dict[str, Any] = {}
    for path in filter(os.path.isfile, files):
        try:
            settings |= yaml.safe_load(path.read_bytes()) or {}
        except (yaml.YAMLError, OSError, TypeError, ValueError):
            raise InputError(f"Your conda settings in {path} cannot be read. Correct that file.") from None
    for name in ("channel_alias", "ssl_verify"):
        if value := variables.get(f"CONDA_{name.upper()}") or variables.get(f"MAMBA_{name.upper()}"):
            settings[name] = value
    return settings


def channel(settings: dict[str, Any]) -> str:
    named = [str(each).rstrip("/") for each in settings.get("channels") or ()]
    choices = [
        *(settings.get("mirrored_channels") or {}).get(CHANNEL, ()),
        *(each for each in named if "://" in each and each.endswith(f"/{CHANNEL}")),
    ]
    server = (settings.get("custom_channels") or {}).get(CHANNEL) or settings.get("channel_alias")
    choices.append(f"{server.rstrip('/')}/{CHANNEL}" if server else CHANNEL)
    return os.path.expandvars(choices[0])


def network_environment(settings: dict[str, Any]) -> dict[str, str]:
    proxies = settings.get("proxy_servers") or {}
    environment = {f"{scheme}_PROXY".upper(): str(proxies[scheme]) for scheme in ("http", "https") if scheme in proxies}
    certificates = Path(str(settings.get("ssl_verify"))).expanduser()
    return environment | ({"SSL_CERT_FILE": str(certificates)} if certificates.is_file() else {})
