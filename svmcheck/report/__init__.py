"""Display result records. Nothing here bears on a verdict."""
