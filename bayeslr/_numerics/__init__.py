"""How the textbook's formulas are computed fast and accurately. Nothing here is public."""
