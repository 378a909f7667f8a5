"""The links between many sites, and their traffic."""
