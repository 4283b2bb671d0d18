"""What a front end makes of a kernel."""

from dataclasses import dataclass, field

Grid = tuple[int, int, int]


@dataclass(frozen=True)
class Traced:
    """Tile IR, short of what only a launch knows: the grid, the integers and which arrays overlap."""

    name: str
    location: str
    declarations: list[str]  # of the parameters
    body: str
    # The positions of the parameters that it makes pointers from: integers, or tables of them.
    address_sources: list[int] = field(default_factory=list)

    @property
    def types(self) -> list[str]:
        return [declaration.partition(": ")[2] for declaration in self.declarations]
