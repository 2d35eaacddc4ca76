"""Other libraries' models and files, converted to problems and solutions."""
