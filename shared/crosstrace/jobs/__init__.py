"""Work that a gateway accepts. The database holds all of it, and a queue only points there."""
