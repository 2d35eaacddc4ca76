"""The public faces: `check`, `audit`, and the `Result` that they give."""
