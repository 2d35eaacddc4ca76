nearest:
  A value that overflows is far from 0:
  - exact > 0 → exact >= 0
  - exact > 0 → exact > 1
RationalForm.__init__:
  A hard margin never reads the cost:
  - 1 if form.hard else rational(problem.C) → 0 if form.hard else rational(problem.C)
  One class always has a ν:
  - problem.nu or 0 → problem.nu or 1
RationalForm.times:
  Speed only:
  - 'if self.form.linear: → if False:'
RationalForm.block:
  The lengths are equal:
  - strict=True → strict=False
RationalForm._rounded:
  Only loosens a bound:
  - (2 ** KERNEL_BITS, 0, []) → (2 ** KERNEL_BITS, 1, [])
  - 2 * KERNEL_BITS → 1 * KERNEL_BITS
