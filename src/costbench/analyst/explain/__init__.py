"""The evidence beside a verdict. Each module works out one part of the report."""
