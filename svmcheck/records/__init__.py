"""What is saved and shown: plain data, with no live problem in it."""
