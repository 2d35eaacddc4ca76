"""Leave-one-out errors, certified."""

from svmcheck.loo.count import leave_one_out
from svmcheck.loo.record import LeaveOneOut

__all__ = ["LeaveOneOut", "leave_one_out"]
