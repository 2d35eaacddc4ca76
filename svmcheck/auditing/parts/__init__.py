"""A model of several binary problems: how its parts come back from workers, and are combined."""
