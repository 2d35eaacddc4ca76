"""Judge a model by the scores and labels that it gives, alone or beside its coefficients."""
