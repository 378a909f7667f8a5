"""The search engine. Questions see it through `solver`."""
