"""Facts about calendars that the readers, the parser of dates and their features share."""

from datetime import date

MINUTE, HOUR, DAY = 60, 3_600, 86_400  # seconds
FIRST_WEEKDAY = 3  # 1 January 1970 was a Thursday, and Monday is 0.
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
EXCEL_DAY_ZERO = date(1899, 12, 31)
EXCEL_1904_DAY_ZERO = date(1904, 1, 1)  # in its other date system
# What a spreadsheet's day 0 becomes: in LibreOffice and Access, in Excel, and in SQL Server.
SPREADSHEET_DAYS_ZERO = (date(1899, 12, 30), EXCEL_DAY_ZERO, date(1900, 1, 1))
