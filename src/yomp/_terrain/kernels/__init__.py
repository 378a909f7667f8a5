"""The movement models as compiled code."""
