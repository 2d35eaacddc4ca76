"""Leave-one-out errors, certified."""

from svmcheck.theory.loo.count import leave_one_out
from svmcheck.theory.loo.record import LeaveOneOut

__all__ = ["LeaveOneOut", "leave_one_out"]
