KernelSpace.scores:
  Speed only:
  - c + 0.0 → c - 0.0
  - c + 0.0 → c
KernelSpace._expand:
  Speed only:
  - 'if new_rows is None and form.mirrored: → if False:'
