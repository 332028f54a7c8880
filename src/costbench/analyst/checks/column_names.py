"""What a column's name says of it. The words are mostly English, so the checks look at the values too."""

import re
import unicodedata
from enum import Enum, auto

from costbench.columns.date_parsing.centuries import is_birth as is_birth


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PEOPLE = _words(
    "customer cust client patient user member subject person individual borrower applicant employee student "
    "subscriber participant respondent donor claimant policyholder cardholder debtor buyer shopper player "
    "visitor guest passenger account acct name fullname username email mail phone telephone msisdn iban ssn "
    "tenant resident taxpayer voter insured payer mrn pid cid uid id uuid guid kunde kunden klant cliente "
    "paciente usuario utilisateur konto compte cuenta mobile tel"
)
# These say who the case is only with a word such as "id". Alone, `loan` is an amount.
_CASES = _words(
    "loan policy claim contract case order application card household family device session transaction "
    "ticket invoice visit encounter admission record company firm business acc driver mobile cookie"
)
_PRIVATE = _words("surname lastname firstname forename address addr street")
_POSTCODES = _words("postcode postal zip zipcode zcta plz postleitzahl cep pincode outcode")
_DESCRIPTIONS = _POSTCODES | _words(
    "fips area region district city town county state "
    "province country location loc site zone territory tract ward neighbourhood neighborhood market shop "
    "store branch outlet office dealer warehouse merchant mcc vendor supplier seller product prod item sku "
    "article brand category cat type segment channel campaign plan tariff department dept team agent "
    "hospital clinic school occupation job industry sector sic naics diagnosis diag icd model route airport "
    "carrier station restaurant hotel filiale ort stadt produkt magasin agence ville produit tienda sucursal "
    "ciudad producto promo promotion coupon procedure drug terminal ean upc gtin isbn asin"
)
_NOT_ALWAYS_CODES = _words(
    "area market ward state type cat model plan team agent segment category diag job campaign "
    "email mail phone telephone mobile"
)
_SURE_SUFFIXES = _words("id uuid guid hash")
_CODE_SUFFIXES = _words("code cd key identifier")
_NUMBER_SUFFIXES = _words("no nr num number nbr nummer numero ref reference")
_PREFIXES = _SURE_SUFFIXES | _words("code nr numero nummer ref")  # as in ID_CLIENT. `num_` is a count.
_SUFFIXES = _SURE_SUFFIXES | _CODE_SUFFIXES | _NUMBER_SUFFIXES
_QUANTITIES = _words(
    "amount amt income salary price balance value cost revenue sales total limit count score age weight "
    "population mileage debt spend payment premium"
)
# A name with one of these measures something else, as `months_as_customer` and `distance_to_shop` do.
_MEASURING = _QUANTITIES | _words(
    "n num number per of to in at as with from since has is years months weeks days time distance avg mean"
)
_QUALIFIERS = _words("e full home work mobile contact primary unique hashed anon bank login")

_STATUS = _words("status stage result outcome reason resolution disposition queue estado statut")

_TIME = _words("date datetime timestamp time ts dt day week month quarter year period when datum fecha")
_DECISION = _words(
    "applied application apply decision decided order ordered transaction txn trans purchase created "
    "submitted received requested request issue issued origination originated booking booked claim contact "
    "contacted call visit admission admitted event snapshot observation invoice loan sale fiscal report "
    "placed"
)
_LATER = _words(
    "closed close closing paid repaid payment default defaulted churn churned cancel cancelled canceled "
    "cancellation end ended due expiry expires expiration maturity settled resolved outcome shipped ship "
    "delivered delivery discharge discharged death died updated modified next refund refunded chargeback "
    "returned dispute disputed reviewed completed finished recovered writeoff"
)
_EARLIER = _words(
    "last first previous prev earliest since signup joined join registered registration hire hired built "
    "founded opened"
)


class Naming(Enum):
    """What a name says about a column of codes or whole numbers."""

    IDENTIFIER = auto()  # customer_id, policy_number
    PERSON = auto()  # customer, email: an identifier if it has many values
    PRIVATE = auto()  # surname: it must not be saved, but many people share one
    DESCRIPTION = auto()  # postcode, shop_id
    CODE = auto()  # xyz_id: no quantity, but who knows what else
    NUMBER = auto()  # xyz_number: a code, or a count
    QUANTITY = auto()
    UNKNOWN = auto()


def words_of(name: str) -> list[str]:
    """A name's words: `customerID`, `Customer ID` and `customer_id` all have "customer" and "id"."""
    plain = "".join(
        letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain.replace("#", " no "))
    return [part for word in re.findall(r"[^\W\d_]+", spaced.lower()) for part in _split(word)]


def _split(word: str) -> list[str]:
    """Two known words that are written as one, as in `customerid` or `orderdate`."""
    for cut in range(3, len(word) - 1):
        head, tail = word[:cut], word[cut:]
        is_code = tail in _SUFFIXES and head in _PEOPLE | _CASES | _DESCRIPTIONS
        if is_code or (tail == "date" and head in _DECISION | _EARLIER | _LATER):
            return [head, tail]
    return [word]


def naming_of(name: str) -> Naming:
    """The kind of column that a name suggests, by its main word: `customer_region` is a region."""
    words = words_of(name)
    if not words:
        return Naming.UNKNOWN
    if len(words) > 1 and words[0] in _PREFIXES:
        words = [*words[1:], words[0]]
    *before, last = words
    if before and last in _SUFFIXES:
        return _naming_with_suffix(before[-1], last)
    if last in _QUANTITIES or _MEASURING & set(before):
        return Naming.QUANTITY
    if last == "name" and before and before[-1] not in _PEOPLE | {"full"}:
        is_private = before[-1] in ("first", "last", "given", "family")
        return Naming.PRIVATE if is_private else naming_of(" ".join(before))
    if last == "line" and before and before[-1] in _PRIVATE:  # as in `address_line_1`
        return Naming.PRIVATE
    if last in _PRIVATE:
        return Naming.PERSON if before and before[-1] in _PEOPLE else Naming.PRIVATE
    if last in _DESCRIPTIONS or (last == "prefix" and _POSTCODES & set(before)):
        return Naming.DESCRIPTION
    if last in _PEOPLE and set(before) <= _PEOPLE | _QUALIFIERS:
        return Naming.PERSON
    return Naming.NUMBER if last in _SUFFIXES else Naming.UNKNOWN


def _naming_with_suffix(head: str, suffix: str) -> Naming:
    if head in ("of", "o"):  # as in `lines_of_code` and `lOCode`
        return Naming.QUANTITY
    if head in _DESCRIPTIONS or head in ("post", "stock"):
        return Naming.DESCRIPTION
    if head in _PEOPLE | _CASES and suffix in _SURE_SUFFIXES:
        return Naming.IDENTIFIER
    if head in _PEOPLE and suffix not in _CODE_SUFFIXES:
        return Naming.IDENTIFIER
    if head in _PEOPLE:
        return Naming.PERSON
    # `visit_number` may count one patient's visits, and `transaction_code` is a kind of transaction.
    return Naming.NUMBER if suffix in _NUMBER_SUFFIXES else Naming.CODE


def may_be_a_quantity(name: str) -> bool:
    """Whether small whole numbers under this name may be amounts, as under `area` but not under `zip`."""
    return words_of(name)[-1] in _NOT_ALWAYS_CODES


def names_a_status(name: str) -> bool:
    """Whether it is named for how a case stands or ended, which is often written over later."""
    return bool(_STATUS & set(words_of(name)))


def names_a_time(name: str) -> bool:
    """Whether it has a word such as "date" or "applied"."""
    return bool((_TIME | _DECISION) & set(words_of(name)))


def is_called_a_date(name: str) -> bool:
    """Whether it is named as a date: `order_date` is, but not `days_since_date` or `spend_to_date`."""
    *before, last = words_of(name) or [""]
    return last in ("date", "datetime", "timestamp", "datum", "fecha") and not _MEASURING & set(before)


def names_another_event(name: str) -> bool:
    """Whether it is named for something before or after the decision, as `signup_date` and `closed` are."""
    return names_an_earlier_event(name) or names_a_later_event(name)


def names_an_earlier_event(name: str) -> bool:
    """Whether it is named for something before a decision, as `signup` and `account_created` are."""
    words = set(words_of(name))
    return bool(words & _EARLIER or ("created" in words and words & _PEOPLE)) or is_birth(name)


def names_a_later_event(name: str) -> bool:
    """Whether it is named for something that follows a decision, as `closed` is."""
    return bool(_LATER & set(words_of(name)))


def names_a_person(name: str) -> bool:
    """Whether it is named for who a case is, or where they live. A `subject` with words is a message's."""
    is_personal = naming_of(name) in (Naming.IDENTIFIER, Naming.PERSON, Naming.PRIVATE)
    return is_personal and words_of(name)[-1] not in ("subject", "email", "mail")


def names_a_postcode(name: str) -> bool:
    words = words_of(name)
    return bool(_POSTCODES & set(words)) or words[-2:] == ["post", "code"]


def names_the_decision(name: str) -> bool:
    """Whether it is named for the case itself, as `applied`, `order_date` and plain `date` are."""
    words = set(words_of(name))
    return bool(words) and (bool(words & _DECISION) or words <= _TIME) and not names_another_event(name)
