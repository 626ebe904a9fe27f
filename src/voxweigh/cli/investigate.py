"""The commands for investigations, and the workbench."""

import typer

from voxweigh.cli import gallery
from voxweigh.cli.diarize import diarize
from voxweigh.cli.search import search
from voxweigh.cli.serve import serve

app = typer.Typer(rich_markup_mode=None)
for command in (diarize, gallery.enroll, search, serve):
    app.command()(command)
app.add_typer(gallery.app, name="gallery")
