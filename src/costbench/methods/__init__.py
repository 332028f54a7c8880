"""Methods: the contracts that they meet, the built-in ones, and those that users plug in."""
