"""Facts about calendars that both the readers and the parser of dates need."""

from datetime import date

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
EXCEL_DAY_ZERO = date(1899, 12, 31)
EXCEL_1904_DAY_ZERO = date(1904, 1, 1)  # in its other date system
# What a spreadsheet's day 0 becomes: in LibreOffice and Access, in Excel, and in SQL Server.
SPREADSHEET_DAYS_ZERO = (date(1899, 12, 30), EXCEL_DAY_ZERO, date(1900, 1, 1))
