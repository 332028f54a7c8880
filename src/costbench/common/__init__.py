"""What every package uses: errors, names, seeds, threads and safe writing."""
