"""The signs, letters and codes with which people write a currency."""

_COMMON_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN "
    "MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
_WORDS = "kr Kr Fr SFr Rs Rp zł Kč Ft lei Dkr Nkr Skr Ksh KSh TSh USh euro euros Euro руб грн лв дин บาท"  # noqa: RUF001
# A product or a diagnosis may start with one of these too. ALL, AMD, CUP, SOS and TOP more often do.
_LIKE_CODES = (
    "R RM RS rs TL Tk Bs DH Dhs Php zl Zł ZŁ KR kn din S/ eur usd gbp chf Eur "
    "AFN ANG AOA AWG AZN BAM BBD BHD BIF BMD BND BOB BSD BTN BWP BYN BZD CDF CNH CRC CVE DJF DOP DZD ERN ETB "
    "FJD FKP GEL GHS GIP GMD GNF GTQ GYD HNL HRK HTG IQD IRR JMD JOD KGS KHR KMF KPW KWD KYD KZT LAK LBP LKR "
    "LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MZN NAD NIO NIS NPR OMR PAB PEN PGK PYG QAR RSD "
    "RWF SBD SCR SDG SHP SLE SRD SSP STN SYP SZL TJS TMT TND TTD TZS UGX UYU UZS VES VUV WST XAF XCD XOF XPF "
    "YER ZMW ZWG"
)
LIKE_CODES = frozenset(_LIKE_CODES.split())
_IN_LETTERS = sorted([*_COMMON_CODES.split(), *_WORDS.split(), *LIKE_CODES], key=len, reverse=True)
# A point after small letters ends an abbreviation. `INR.500` may be 500 or a half, and so is no number.
_POINT = r"(?:(?<![A-Z])\.|(?<=RS)\.|\.(?= )|(?!\.))"
CURRENCY = rf"[A-Z]{{0,3}}\$|[¢-¥฿\u20a0-\u20c0円元원đ]|(?:{'|'.join(_IN_LETTERS)}){_POINT}"
SAME_CURRENCY = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "INR": "₹"}
POINT_CURRENCIES = ("$", "£", "¥", "₹")  # Where these are written, a comma separates the thousands.


def currency_key(unit: str) -> str:
    """A key for matching units, under which `kr`, `Kr` and `kr.` are one."""
    letters = unit.rstrip(".").upper()
    return SAME_CURRENCY.get(letters, letters)
