"""The zoo's solvers of ε-SVR, one class, ν-SVC and ν-SVR."""
