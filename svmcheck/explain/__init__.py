"""A decision and its cause as sentences and pictures. Nothing here bears on a verdict."""
