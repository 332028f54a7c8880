"""Which method costs least?"""
