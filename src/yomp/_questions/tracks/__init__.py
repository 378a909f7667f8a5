"""Questions of a given line or a recorded track: follow and fit."""
