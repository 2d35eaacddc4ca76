"""Solvers with known faults, and sound ones, on which the solver suite is measured."""

from tests.zoo.catalogue import FAULTY, SOUND, Entry

__all__ = ["FAULTY", "SOUND", "Entry"]
