"""The study's data sets: their catalogue, downloading them, and loading them."""
