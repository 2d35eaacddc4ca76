"""How work is run: on which workers, with what progress bar, and in machine code."""
