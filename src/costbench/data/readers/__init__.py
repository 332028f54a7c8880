"""One reader for each file format. They find the cells, and leave their meaning to `data.columns`."""
