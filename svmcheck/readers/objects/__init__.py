"""One reader for each family of live models."""
