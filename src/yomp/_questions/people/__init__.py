"""Questions of a population: coverage and locate."""
