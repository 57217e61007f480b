"""The routes that show, enable and disable methods."""

from typing import Annotated

from fastapi import APIRouter, Depends

from crosstrace.review.choices import MethodChoices, MethodState
from crosstrace_services.gateway.parameters import Caller, Parts, Text
from crosstrace_services.gateway.shapes import Page

router = APIRouter(tags=["Methods"])


async def _choices(backend: Parts, key: Caller) -> MethodChoices:
    return MethodChoices(backend.catalogue, backend.methods, key)


Choices = Annotated[MethodChoices, Depends(_choices)]


@router.get("/methods")
def list_methods(choices: Choices) -> Page[MethodState]:
    """An admin also sees how long each would take to index the library."""
    return Page(items=choices.all(), next=None)


@router.put("/methods/{id}")
def enable_method(id: Text, choices: Choices) -> MethodState:
    """Start to build its index, which then follows the library. Needs the role admin."""
    return choices.enable(id)


@router.delete("/methods/{id}", status_code=204)
def disable_method(id: Text, choices: Choices) -> None:
    """Delete its index, and cancel its unfinished checks. Needs the role admin."""
    choices.disable(id)
