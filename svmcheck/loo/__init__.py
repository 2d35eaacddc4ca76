"""Leave-one-out errors, certified."""

from svmcheck.loo.count import LeaveOneOut, leave_one_out

__all__ = ["LeaveOneOut", "leave_one_out"]
