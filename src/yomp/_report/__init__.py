"""From a result to all that can be said, written or drawn of it."""
