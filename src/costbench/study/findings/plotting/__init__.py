"""What all figures share: their style, panels, layout and files."""
