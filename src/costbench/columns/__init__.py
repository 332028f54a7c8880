"""From a sheet's cells to numbers, levels and times, for training and for new rows."""
