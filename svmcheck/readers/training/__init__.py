"""Put a stored model on its training data, whichever library it came from."""
