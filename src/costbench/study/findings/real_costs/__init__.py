"""Do the paper's answers hold under real costs?"""
