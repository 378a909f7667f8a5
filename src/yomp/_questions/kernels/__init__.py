"""The compiled code of the one question that is no search: the climb."""
