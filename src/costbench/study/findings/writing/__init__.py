"""What all sentences and tables share, and the pages and LaTeX files that they go into."""
