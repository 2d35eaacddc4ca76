"""Each kind of result on the terminal."""
