"""Do random cost matrices mislead?"""
