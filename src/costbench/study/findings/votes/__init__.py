"""Are bagged votes class probabilities?"""
