"""Do the 95% intervals hold the truth?"""
