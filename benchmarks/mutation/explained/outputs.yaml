evaluate:
  The lengths are equal:
  - strict=True → strict=False
stated_intercept:
  Differs only at an exact tie, where either side is right:
  - miss <= tol → miss < tol
_agreement:
  Differs only at an exact tie, where either side is right:
  - miss <= same → miss < same
  - miss > same → miss >= same
