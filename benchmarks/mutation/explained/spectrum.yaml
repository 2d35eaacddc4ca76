_examined:
  Differs only at an exact tie, where either side is right:
  - found.negativity <= rounding → found.negativity < rounding
  Any scale serves a matrix of zeros:
  - np.abs(K).max() or 1.0 → np.abs(K).max() or 0.5
  Changes what is shown, and no verdict or bound:
  - (0, 0) → (0, 1)
  - np.abs(eigenvalues) → eigenvalues
