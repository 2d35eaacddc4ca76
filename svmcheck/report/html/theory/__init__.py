"""The page of `svmcheck claims`: the theory, typeset and drawn, with the evidence for it."""
