"""Measure the evidence that a saved result carries for its report. None bears on the verdict."""
