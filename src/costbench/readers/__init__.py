"""From a file or a data frame to a sheet of cells, which have no meaning yet."""
