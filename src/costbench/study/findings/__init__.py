"""The findings of a study: a folder for each question, and the tools that plot and write for all of them."""
