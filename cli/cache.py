"""`quoth cache`."""

import typer

from quoth import storage
from quoth.cli import options
from quoth.config import load_settings

app = typer.Typer(no_args_is_help=True, help="Manage the cache folder.")


@app.command()
def clear(config: options.Config = None) -> None:
    """Remove cached replies and feedback. Converted models stay."""
    folder = load_settings(config).cache_dir
    print(f"Removed {storage.clear(folder)} cached entries from {folder}.")
