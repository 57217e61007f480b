"""The command that readies the models ahead of their first use."""

from typing import Annotated

import typer

from crosstrace.models.loader import Models
from crosstrace.text.languages import MATCHABLE, MEASURED
from crosstrace_services.cli.options import read_settings
from crosstrace_services.cli.terminal import progress_bars

app = typer.Typer()


@app.command()
def prepare(
    languages: Annotated[
        list[str] | None, typer.Argument(help="Codes such as de or zh. Default: the measured ones.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also the translator, and the papers' word vectors.")
    ] = False,
) -> None:
    """Download and build the models now, and not on first use.

    \b
    For a machine with no network, copy the folder there and set the same variable:
      CROSSTRACE_CACHE=models crosstrace prepare --all
    """
    if unknown := sorted(set(languages or ()) - MATCHABLE):
        raise typer.BadParameter(f"no such language: {', '.join(unknown)}")
    settings = read_settings()
    with progress_bars() as bars:
        models = Models(settings, bars)
        models.encode(["The encoder loads and runs."])
        for language in languages or MEASURED:
            models.lexicon[language]
        if everything:
            models.translator.translate([("fr", "Le traducteur fonctionne.")])
            models.embeddings(settings.simulated_embeddings)
    print(f"The models are ready in {settings.cache}.")
