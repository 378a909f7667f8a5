"""What the ground is (`Layers`), what a move costs (`StepRule`), and `Terrain`, which holds the two."""
