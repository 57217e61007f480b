"""The commands that run services: serve, gateway, worker and migrate."""

from typing import Annotated

import typer

from crosstrace.errors import needing
from crosstrace.jobs.job import Stage
from crosstrace_services.cli.options import LibraryOption, read_settings
from crosstrace_services.wiring import cluster_catalogue

app = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on. Put TLS in front of any other.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]


@app.command()
def serve(library: LibraryOption = None, port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Run the gateway on a library on this machine, with no other server.

    \b
    Examples:
      crosstrace keys create registrar --role admin --library DIR
      crosstrace serve --library DIR --port 8000
    """
    with needing("server"):
        from crosstrace_services.gateway.server import run_embedded
    settings = read_settings()
    run_embedded(settings, library or settings.library, host, port)


@app.command()
def gateway(port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Run a cluster's gateway."""
    with needing("cluster"):
        from crosstrace_services.gateway.server import run_gateway

        run_gateway(read_settings(), host, port)


@app.command()
def worker(stage: Stage) -> None:
    """Run a cluster's worker for one stage. Start as many as the stage needs.

    \b
    Example:
      crosstrace worker classification
    """
    with needing("cluster"):
        from crosstrace_services.workers.process import run_worker

        run_worker(stage, read_settings())


@app.command()
def migrate() -> None:
    """Bring a cluster's database to this version's format, and make its first index."""
    with needing("cluster"):
        cluster_catalogue(read_settings()).migrate()
    print("The database is up to date.")
