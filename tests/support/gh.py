"""GitHub's own client, pointed at the stand-in and at nothing else."""

from support.github import TOKEN
from support.tools import tool


def gh_program():
    return tool("gh") / "bin" / "gh"


def gh_environment(github, folder):
    """`gh` speaks plain HTTP to the host github.localhost, and the stand-in is its proxy for every host."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yml").write_text('version: "1"\ntelemetry: disabled\nprompt: disabled\n')
    return {
        "HOME": str(folder),
        "GH_CONFIG_DIR": str(folder),
        "GH_HOST": "github.localhost",
        "GH_REPO": f"github.localhost/{github.repo}",
        "GH_TOKEN": TOKEN,
        "GH_ENTERPRISE_TOKEN": TOKEN,  # for the addresses that the stand-in's replies name
        "GH_NO_UPDATE_NOTIFIER": "1",
        "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
        "GH_TELEMETRY": "false",
        "DO_NOT_TRACK": "1",
        "HTTP_PROXY": github.url,
        "HTTPS_PROXY": github.url,
    }
