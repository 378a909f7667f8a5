"""The maximal covering problem: which sites to open, so that the most people are within a budget of one."""
