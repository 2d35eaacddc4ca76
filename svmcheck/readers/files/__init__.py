"""One reader for each format of model file. Each gives a `StoredModel`."""
